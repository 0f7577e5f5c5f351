/* Normalised-cut weighting (Xu, Liu and Gong), which keeps large clusters from taking over. */
#pragma once

#include "core/data/matrix.h"

/* For each sample j of non-negative data, the root of entry j of AᵀA·1; 1 for an empty one. */
double *ncw_divisors(Runtime *runtime, const Matrix *matrix);

/* One sample's divisor, from the totals of all. */
double ncw_divisor(const Sample *sample, const double *totals);

/* A matrix_copy with each sample divided by its divisor. */
Matrix matrix_divided(Runtime *runtime, const Matrix *matrix, const double *divisors);
