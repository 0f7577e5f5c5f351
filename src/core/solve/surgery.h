/* Finding the components that a factorization can spare, and better ones to put in their place. */
#pragma once

#include "core/solve/descent.h"

/*
 * For each component, how much the squared error would rise if the others had to stand in for it,
 * as a fraction of ‖A‖². It is a lower bound, as it lets them do so with any sign.
 */
void components_worth(const Workload *workload, const Factors *factors, double *worth);

/* Replaces a component by the positive residual of the worst-fitted sample, with scores of zero. */
void component_reseed(const Workload *workload, const Factors *factors, int component);

/*
 * Replaces a component by a cluster of positive residuals: of as many tries as there are
 * components, each grown from a random sample, the one that would lower the error most.
 */
void component_from_residuals(Workload *workload, const Factors *factors, int component,
                              Random random);

/* Copies one component with its scores. */
void component_copy(const Factors *target, int to, const Factors *source, int from);
