/*
 * A classifier's copy of the samples. Each ends in one more feature, for the intercept.
 * A penalty on weights depends on the features' units, so those can be brought to one scale.
 */
#pragma once

#include "core/linalg/operand.h"

/* A larger value would slow every step down, as all samples share it. */
#define INTERCEPT_VALUE 0.5

typedef struct Standardized {
    Precision precision;
    int32_t n_features; /* without the intercept's */
    SparseLines lines;
    double *squares; /* each sample's squared norm */

    /* By feature, or NULL if the values are as they were: the copy has (value − center) × scale. */
    double *centers, *scales;
} Standardized;

/* A sample of weight 0 is left empty, and the others count in the scales by their weights. */
Standardized standardized_create(Runtime *runtime, const Matrix *matrix, const double *weights,
                                 bool rescales, Precision precision);
void standardized_release(Runtime *runtime, Standardized *copy);
