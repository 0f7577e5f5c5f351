/*
 * Samples that count unequally: by their own weights, and by normalised-cut weighting (Xu, Liu and
 * Gong), which keeps large clusters from taking over.
 */
#pragma once

#include "core/data/matrix.h"
#include "core/data/objective.h"

/*
 * What to divide each sample by, so that a plain fit honours its weight and, with ncw, weighs it by
 * the root of entry j of AᵀA·1. Returns NULL if neither applies. A weight of 0 gives infinity.
 */
double *sample_divisors(Runtime *runtime, const Matrix *matrix, bool ncw, Loss loss);

/* Returns one sample's ncw divisor. The totals are each feature's sum over all samples. */
double ncw_divisor(const Sample *sample, const double *totals);

/* A matrix_copy with each sample divided by its divisor. */
Matrix matrix_divided(Runtime *runtime, const Matrix *matrix, const double *divisors);
