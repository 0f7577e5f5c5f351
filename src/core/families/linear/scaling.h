/* A penalty on weights depends on the features' units, so a classifier brings those to one scale.
 */
#pragma once

#include "core/data/matrix.h"
#include "core/project/basis.h"
#include <math.h>

/* The intercept is the weight of one more feature, with this value. A larger one slows every step.
 */
#define INTERCEPT_VALUE 0.5

/* By feature. They are all NULL if the values are learned as they are. */
typedef struct Scaling {
    double *centers, *scales;
    double *reaches; /* a value further from the centre is a stray, and counts as if it were not */
} Scaling;

/* Rows that a fit has not seen may go this many times as far as those that it has. */
#define LATER_REACH 2

static inline double scaled_value(const Scaling *scaling, int32_t feature, double value,
                                  double reach)
{
    if (!scaling->scales)
        return value;
    reach *= scaling->reaches[feature];
    return fmax(-reach, fmin(reach, value - scaling->centers[feature])) * scaling->scales[feature];
}

/* The samples count by these weights. A feature that does not vary gets the scale 0. */
Scaling choose_scaling(Runtime *runtime, const Matrix *matrix, const double *weights);

/* Widens a feature's scale for further samples, which all have this value. */
void scaling_move_center(const Scaling *scaling, int32_t feature, int32_t n_features,
                         double center);

Scaling scaling_create(Runtime *runtime, int32_t n_features);
void scaling_release(Runtime *runtime, Scaling *scaling);

/* These turn weights and intercepts for the samples as they are into those for scaled ones, and
 * back. */
void weights_to_scaled(Runtime *runtime, const Scaling *scaling, const Factor *weights,
                       double *intercepts);
void weights_from_scaled(Runtime *runtime, const Scaling *scaling, const Factor *weights,
                         double *intercepts);
