/* The samples of a scan, as a family sees them: never all at once, but as the sums of each pass. */
#pragma once

#include "core/fit/sums.h"

typedef struct Pass {
    /* This family adds up the samples' scores on what has been learned. NULL adds them by label. */
    const Family *family;
    const Learned *learned;
    bool only_measures; /* no step follows, so the products are left out */
} Pass;

/* Fits the drawn samples in scratch memory, and returns a start in the memory of the stream. */
typedef Learned (*StartFunction)(const Stream *stream, Runtime *scratch, const Fitting *drawn);

struct Stream {
    Runtime *runtime;
    int64_t n_samples;
    double total_weight;
    Summing summing;
    int affordable_rank; /* the largest that the memory of a pass has room for */

    /* The result lasts until the next pass. */
    const Sums *(*pass)(Stream *stream, Pass pass);
    /* Runs the function for this rank, and then frees the drawn samples and the earlier basis. */
    Learned (*start)(Stream *stream, StartFunction function, int rank);
    /* Frees the drawn samples, for a fit that starts without them. */
    void (*drop_drawn)(Stream *stream);
};
