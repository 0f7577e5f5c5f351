/*
 * How firmly the samples of a history hold the weights, as a quadratic in their change. It has a
 * term for each label's mean margin, which stops a change that all its samples would share, and a
 * diagonal for the rest.
 */
#pragma once

#include "core/families/linear/history.h"

/* The bound leaves room in single precision. */
#define LARGEST_STIFFNESS 1e24

/* Row l has the second derivative of the loss of label l's samples, by each of their margins. */
Factor margin_stiffness(Runtime *runtime, const History *history, const double *sizes, int rank);

/*
 * The diagonal, in single precision, for the features that have a place. Their last is the
 * intercept's. If the places are NULL, each feature has its own number, and the diagonal stands for
 * the means too.
 */
Factor weight_stiffness(Runtime *runtime, const History *history, const Factor *of_margins,
                        bool dense, const int32_t *places, int32_t n_places);
