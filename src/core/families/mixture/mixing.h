/* The steps of a mixture in memory, from memberships to a mixture. */
#pragma once

#include "core/families/mixture/smoothing.h"

typedef struct Mixing {
    const Matrix *matrix;
    const MatrixSummary *summary;
    Mixture like; /* for its slope and its smoothing */
    Steering steering;
    /* Optional: the components of earlier samples, whose members stay as they are. */
    const Basis *earlier;
    const double *earlier_sizes;
    const bool *kept; /* by component: its weights stay as they were */
    bool only_guides; /* the earlier components make the first step, and are then forgotten */
    double tolerance;
    int max_iterations;
} Mixing;

/* The start has a row of probabilities for each sample, or of zeros. The fit is not yet measured.
 */
Fit mix(Runtime *runtime, const Mixing *mixing, const Factor *start);
/* Sets the shares and the error of such a fit. */
void measure_mixed(Runtime *runtime, const Matrix *matrix, Fit *fit);
