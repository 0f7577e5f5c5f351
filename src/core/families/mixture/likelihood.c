#include "core/families/mixture/likelihood.h"

#include <float.h>
#include <math.h>

#include "core/data/exponential.h"
#include "core/kernels/kernels.h"

void likelihood_gains(const Basis *basis, double *gains)
{
    const double *sizes = basis->learned.sizes;
    double largest_size = DBL_MIN, largest = DBL_MIN;
    int rank = basis->values.rank;

    for (int c = 0; c < rank; c++)
        largest_size = fmax(largest_size, sizes[c]);
    for (int c = 0; c < rank; c++)
        largest = fmax(largest, gains[c] = sizes[c] / largest_size * basis->scales[c]);
    for (int c = 0; c < rank; c++)
        gains[c] /= largest;
}

static double total_count(const Factor *values, int64_t feature, const double *gains)
{
    const double *row = factor_row(values, feature);
    double total = 0;

    for (int c = 0; c < values->rank; c++)
        total += row[c] * gains[c];
    return total;
}

double *likelihood_rates(Runtime *runtime, const Basis *basis)
{
    double *rates = ALLOCATE(runtime, double, basis->values.count), gains[MAX_RANK], total = 0;

    likelihood_gains(basis, gains);
    for (int32_t i = 0; i < basis->values.count; i++) {
        total += rates[i] = total_count(&basis->values, i, gains);
        runtime->poll(runtime);
    }
    for (int32_t i = 0; total > 0 && i < basis->values.count; i++)
        rates[i] /= total;
    return rates;
}

void likelihood_settle(Runtime *runtime, Basis *basis)
{
    Decision *decision = &basis->decision;
    double gains[MAX_RANK], totals[MAX_RANK], roots = 0, mean = 0;
    int rank = basis->values.rank;

    likelihood_gains(basis, gains);
    factor_sums(runtime, &basis->values, NULL, totals);
    for (int32_t i = 0; i < basis->values.count; i++) {
        roots += sqrt(total_count(&basis->values, i, gains));
        runtime->poll(runtime);
    }
    for (int c = 0; c < rank; c++)
        mean += (totals[c] *= gains[c]) / rank;
    decision->padding = roots > 0 ? decision->smoothing * mean / roots : 1;
    decision->intercepts = ALLOCATE(runtime, double, rank);
    for (int c = 0; c < rank; c++)
        decision->intercepts[c] = totals[c] >= DBL_MIN
                                      ? -logarithm(totals[c] + decision->smoothing * mean)
                                      : -MAX_MAGNITUDE;
}

typedef struct Weighing {
    const Kernels *kernels;
    const Basis *basis;
    double gains[MAX_RANK];
    Factor weights;
} Weighing;

static void weigh_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Weighing *self = argument;
    const Factor *values = &self->basis->values;

    for (int64_t i = first; i < end; i++) {
        const double *row = factor_row(values, i);
        double *weights = factor_row(&self->weights, i);
        double padding = self->basis->decision.padding * sqrt(total_count(values, i, self->gains));

        for (int c = 0; c < values->stride; c++)
            weights[c] = 1;
        for (int c = 0; padding > DBL_MIN && c < values->rank; c++)
            weights[c] += row[c] * self->gains[c] / padding;
    }
    self->kernels->logarithms((end - first) * values->stride, factor_row(&self->weights, first));
}

Factor likelihood_weights(Runtime *runtime, const Basis *basis)
{
    Weighing self = {&runtime->kernels[DOUBLE], basis,
                     .weights =
                         factor_create(runtime, basis->values.count, basis->values.rank, DOUBLE)};

    likelihood_gains(basis, self.gains);
    runtime->parallel_for(runtime, self.weights.count, grain_for(8 * (int64_t)self.weights.stride),
                          weigh_rows, &self);
    return self.weights;
}
