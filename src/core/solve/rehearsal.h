/*
 * The early iterations only find out what the components are, and less data shows that as well. So
 * a large fit starts from a fit of a stand-in. For a sparse matrix that is its heavier features and
 * some of its samples, and for a dense one the product of its leading singular vectors.
 */
#pragma once

#include "core/solve/settings.h"

bool may_rehearse(const Workload *workload, const SolveSettings *settings);

/* Where no stand-in would be both small and faithful, this is the start by NNDSVD. */
Factors start_rehearsed(Workload *workload, const SolveSettings *settings, Random random);
