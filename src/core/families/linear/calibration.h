/* Makes a classifier's probabilities honest, by the margins of samples that it has not seen. */
#pragma once

#include "core/data/matrix.h"
#include "core/families/linear/linear.h"

typedef struct HeldOut {
    Factor margins;
    int32_t *samples;     /* by row of the margins */
    const Matrix *matrix; /* for the samples' own weights, which class_weight does not change */
} HeldOut;

/* Sets the slope and the offset. With few or no samples, they stay near values that are usual. */
void calibrate(Runtime *runtime, const HeldOut *held, const Targets *targets, Linear *linear);
