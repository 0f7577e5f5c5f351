/* The steps of a mixture in memory, from memberships to a mixture. */
#pragma once

#include "core/families/mixture/mixture.h"

/* The slope and the smoothing that suit these samples, which must not be negative. */
Mixture mixture_suited_to(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary);

/* The sum of a sample's values, in this unit. */
double sample_mass(const Sample *sample, double unit);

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

/* The means of components that have these sums of their members, in this unit. Takes them over. */
Basis means_of_sums(Runtime *runtime, Factor sums, const double *sizes, double unit,
                    const Mixture *like, const Steering *steering);
