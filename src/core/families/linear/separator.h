#pragma once

#include "core/data/labels.h"
#include "core/linalg/standardized.h"
#include "core/project/basis.h"

/* Each label's weights against all other labels, as they are being fitted. */
typedef struct Separator Separator;

/* A sample's cost is the weight of its loss. The separator borrows all that it is given. */
Separator *separator_create(Runtime *runtime, const Standardized *samples, int32_t n_samples,
                            const Targets *targets, const double *costs);
void separator_release(Separator *self);

/* Forgets all that has been learned. */
void separator_reset(Separator *self);

typedef struct Separation {
    int32_t *samples; /* to learn from, those of earlier calls included; they are shuffled */
    int32_t count;
    Random random;
    double tolerance; /* for the largest projected gradient of the dual */
    int max_iterations;
    double *objectives; /* optional: an estimate for each iteration */

    /* The result. */
    int iterations;
    bool converged;
} Separation;

void separator_run(Separator *self, Separation *separation);

/* One row for each of these samples, in double precision. */
Factor separator_margins(const Separator *self, const int32_t *samples, int32_t count);

/*
 * The weights and intercepts for the samples as they were before rescaling. Weights below the least
 * become zero. Also gives the sum of the squares of those that are left, before rescaling.
 */
Basis separator_basis(const Separator *self, double least, double *intercepts, double *squares);
