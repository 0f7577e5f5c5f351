/*
 * A mixture's components as distributions over the features.
 *
 * A component's counts are its weights times its size. Each feature gets a padding in proportion to
 * the root of its total count, so that no feature rules a component out. A sample's margin is then
 * the mean, over its mass, of the logarithms of the padded counts over their sum.
 */
#pragma once

#include "core/project/basis.h"

/* Sets the intercepts and the padding, once the weights, the sizes and the smoothing are known. */
void likelihood_settle(Runtime *runtime, Basis *basis);

/* What turns each component's values into counts, in a unit in which the largest is 1. */
void likelihood_gains(const Basis *basis, double *gains);

/* For each of the basis's rows, ln(1 + count / padding). Those that it lacks make no difference. */
Factor likelihood_weights(Runtime *runtime, const Basis *basis);

/* Each feature's part of all counts. */
double *likelihood_rates(Runtime *runtime, const Basis *basis);
