/* The samples of a scan, as a family sees them: never all at once, but as the sums of each pass. */
#pragma once

#include "core/fit/sums.h"

typedef struct Pass {
    /* This family adds up the samples' scores on what has been learned. NULL adds them by label. */
    const Family *family;
    Learned *learned;
    bool only_measures; /* no step follows, so the products are left out */
    bool uses_up;       /* the basis, so that the pass has its memory */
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

    /* Frees the last pass's result at once. */
    void (*end_pass)(Stream *stream);

    /* For a family that holds samples out: fits the other drawn ones, frees them, and sets the
     * rest. */
    Fit (*fit_drawn)(Stream *stream, const Fitting *fitting);
    bool has_drawn_all; /* then it holds none out */
    Matrix held;
    Targets held_targets;
};
