#ifndef NNMF_WARM_START_H
#define NNMF_WARM_START_H

#include "core/solve/descent.h"

/*
 * Starts from an earlier basis over the workload's features, in double precision and at its rank.
 * Components of it that are all zero are grown from what the others leave unexplained.
 */
Factors start_warm(Workload *workload, const Method *method, const Factor *earlier, Random random);

#endif
