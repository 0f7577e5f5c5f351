/* All that a step needs of some samples, in a scan or an update. Parts merge by adding. */
#pragma once

#include "core/data/labels.h"
#include "core/fit/family.h"

/* How the samples of a pass are added up. */
struct Summing {
    double unit;       /* what they are divided by, so that squares neither overflow nor vanish */
    double *totals;    /* by feature, for ncw; NULL to weigh all samples alike */
    Steering steering; /* only its seeds count */

    /* A classifier's passes have these. */
    double *lows, *highs; /* optional, by feature: values are held between them */
    double *costs;        /* of a loss: by label, and then for a sample that has none */
    Targets targets;      /* of the batch that is being added; they are not sent */
};

/* The comments are for a factorization. Another family's add says what it keeps in their place. */
struct Sums {
    /* Of the samples over their ncw divisors if they have any, and else over the unit. */
    Factor products;  /* A·Hᵀ; it has no rows if W is to stay as it is */
    Factor gram;      /* H·Hᵀ */
    double *usage;    /* by component: Σ ‖sample‖·score */
    double *losses;   /* by component; only a classifier has any */
    double size;      /* ‖A‖² */
    double objective; /* without the penalty on the basis */

    /* Of the samples over the unit. */
    double *strengths; /* by component */
    double squared_norm, squared_error;
};

Sums sums_create(Runtime *runtime, int32_t n_features, int rank);
void sums_release(Runtime *runtime, Sums *sums);
void sums_merge(Runtime *runtime, Sums *sums, const Sums *part);

/* Adds a multiple of the row to each entry's row of the sums: its value over the divisor. */
void add_multiples(Runtime *runtime, const Factor *sums, const Entry *entries, int32_t count,
                   double divisor, const double *row);

/* Adds the sample over the divisor, times its scores, to the products, if the sums have any. */
void sums_add_products(Runtime *runtime, Sums *sums, const Sample *sample, double divisor,
                       const double *scores);
/* Adds each labelled sample to its labels' components of the sums, and its weight to their sizes.
 */
void add_by_label(Runtime *runtime, const Matrix *matrix, const Targets *targets,
                  const Factor *sums, double *sizes);

static inline void add_multiple(double *restrict sum, double multiple, const double *restrict row,
                                int count)
{
    for (int c = 0; c < count; c++)
        sum[c] += multiple * row[c];
}
