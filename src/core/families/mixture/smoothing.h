/* The constants of a mixture, and its means, whether it is fitted in memory or by a scan. */
#pragma once

#include "core/families/mixture/mixture.h"

#define SLOPE_OF_TEXTS 8

/* The slope and the smoothing that suit these samples, which must not be negative. */
Mixture mixture_suited_to(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary);

/* The sum of a sample's values, in this unit. */
double sample_mass(const Sample *sample, double unit);

/* The means of components that have these sums of their members, in this unit. Takes them over. */
Basis means_of_sums(Runtime *runtime, Factor sums, const double *sizes, double unit,
                    const Mixture *like, const Steering *steering);
