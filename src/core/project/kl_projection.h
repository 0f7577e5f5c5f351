/* The scores with the least Kullback-Leibler divergence, for one sample at a time. */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"

/* One worker's memory. */
typedef struct KlProjection KlProjection;

/* Totals are the sums of the basis's components. Longest is the most values in a sample. */
KlProjection *kl_projection_create(Runtime *runtime, const Factor *basis, const double *totals,
                                   int32_t longest);
void kl_projection_release(Runtime *runtime, KlProjection *work);

/*
 * Returns the divergence over the sample's norm. A feature that no component has is left out, since
 * no scores could fit it. For tasks.
 */
double kl_project(KlProjection *work, const Sample *sample, double *scores);
