/* Makes a classifier's probabilities honest, by the margins of samples that it has not seen. */
#pragma once

#include "core/data/labels.h"
#include "core/families/linear/linear.h"

typedef struct HeldOut {
    const Matrix *matrix;
    const Targets *targets;
    const double *weights; /* by sample; unlike costs, class_weight does not change them */
    int32_t *samples;      /* by row of the margins */
    Factor margins;
} HeldOut;

/* A state whose calibration is usual, as a fit begins with. */
Linear *linear_create(Runtime *runtime, const Targets *targets, History *history);

/* Moves the slope, the offset and the usual evidence this part of the way to what the samples say.
 */
void calibrate(Runtime *runtime, const HeldOut *held, double part, Linear *linear);
