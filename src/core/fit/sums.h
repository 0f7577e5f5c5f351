/* All that a step for W needs of some samples, given their scores. Parts merge by adding. */
#pragma once

#include "core/project/projector.h"
#include "core/solve/steering.h"

/* What samples are divided by, so that their squares neither overflow nor vanish. */
typedef struct Scaling {
    double unit;
    const double *totals; /* by feature, for ncw; NULL to weigh all samples alike */
} Scaling;

/* Scores count as strengths: as if each component had unit norm. */
typedef struct Sums {
    /* Of the samples over their ncw divisors if they have any, and else over the unit. */
    Factor products;  /* A·Hᵀ; it has no rows if W is to stay as it is */
    Factor gram;      /* H·Hᵀ */
    double *usage;    /* by component: Σ ‖sample‖·score */
    double size;      /* ‖A‖² */
    double objective; /* without the penalty on the basis */

    /* Of the samples over the unit. */
    double *strengths; /* by component */
    double squared_norm, squared_error;
} Sums;

Sums sums_create(Runtime *runtime, int32_t n_features, int rank);
void sums_release(Runtime *runtime, Sums *sums);
void sums_merge(Runtime *runtime, Sums *sums, const Sums *part);

void sums_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Projector *projector,
              const Projection *projection, Scaling scaling);

/*
 * For a mixture, whose scores are memberships. The usage adds those up, and the strengths do so
 * once seeds have had their say. The size is the mass, and the objective how far the samples' mass
 * is from being spread evenly over the components.
 */
void sums_add_members(Runtime *runtime, Sums *sums, const Matrix *matrix, const Steering *steering,
                      const Projection *projection, double unit);
