/* Fits that add new samples to what a basis has learned from others, which are not at hand. */
#pragma once

#include "core/fit/fit.h"

typedef struct Updating {
    const Matrix *matrix; /* of the new samples */
    const MatrixSummary *summary;
    const int32_t *labels; /* for centroids: each sample's component */
    Basis earlier;         /* over the new features; it is used up */
    const bool *fixed;     /* by component */
    const Seeds *seeds;    /* by component */
    double tolerance;
    int max_iterations;
} Updating;

/* Their shares are those among the new samples, and so are their objectives. */
Fit update_centroids(Runtime *runtime, const Updating *updating);
Fit update_mixture(Runtime *runtime, const Updating *updating);
Fit update_factors(Runtime *runtime, const Updating *updating);
