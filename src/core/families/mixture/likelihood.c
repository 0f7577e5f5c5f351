/* A mixture's components as distributions over the features. */
#include "core/families/mixture/mixture.h"

#include <float.h>
#include <math.h>

#include "core/data/exponential.h"
#include "core/families/mixture/embeddings.h"
#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"

/* This part of the mean size is added to each, so that a small component is not starved. */
#define SIZE_PADDING 0.5

void likelihood_gains(const Learned *learned, double *gains)
{
    const Basis *basis = &learned->basis;
    const double *sizes = ((const Mixture *)learned->state)->sizes;
    double largest_size = DBL_MIN, largest = DBL_MIN;
    int rank = basis->values.rank;

    for (int c = 0; c < rank; c++)
        largest_size = fmax(largest_size, sizes[c]);
    for (int c = 0; c < rank; c++)
        largest = fmax(largest, gains[c] = sizes[c] / largest_size * basis->scales[c]);
    for (int c = 0; c < rank; c++)
        gains[c] /= largest;
}

double total_count(const Factor *values, int64_t feature, const double *gains)
{
    const double *row = factor_row(values, feature);
    double total = 0;

    for (int c = 0; c < values->rank; c++)
        total += row[c] * gains[c];
    return total;
}

Factor words_of(const Learned *learned)
{
    return word_rows(learned->basis.values, ((const Mixture *)learned->state)->n_embedded);
}

double *likelihood_rates(Runtime *runtime, const Learned *learned)
{
    const Basis *basis = &learned->basis;
    double *rates = ALLOCATE(runtime, double, basis->values.count), gains[MAX_RANK], total = 0;

    likelihood_gains(learned, gains);
    for (int32_t i = 0; i < words_of(learned).count; i++) {
        total += rates[i] = total_count(&basis->values, i, gains);
        runtime->poll(runtime);
    }
    for (int32_t i = 0; total > 0 && i < basis->values.count; i++)
        rates[i] /= total;
    return rates;
}

double add_priors(const Mixture *like, const double *totals, int rank, double *intercepts)
{
    double mean = 0, objective = 0;

    for (int c = 0; c < rank; c++)
        mean += totals[c] / rank;
    for (int c = 0; mean >= DBL_MIN && c < rank; c++) {
        double prior = like->size_power / like->slope *
                       logarithm((totals[c] / mean + SIZE_PADDING) / (1 + SIZE_PADDING));

        intercepts[c] += prior;
        objective -= SIZE_PADDING * mean * prior;
    }
    return objective;
}

void set_priors(const Mixture *like, const double *sizes, int rank, double *priors)
{
    for (int c = 0; c < rank; c++)
        priors[c] = sizes[c] > 0 ? 0 : -1e30;
    (void)add_priors(like, sizes, rank, priors);
}

static void settle_embedding(Runtime *runtime, const Learned *learned)
{
    Mixture *mixture = learned->state;
    Factor means = embedded_rows(learned->basis.values, mixture->n_embedded);

    mixture->lengths = ALLOCATE(runtime, double, means.rank);
    mixture->priors = ALLOCATE(runtime, double, means.rank);
    component_norms(runtime, &means, mixture->lengths);
    for (int c = 0; c < means.rank; c++)
        mixture->lengths[c] *= learned->basis.scales[c];
    set_priors(mixture, mixture->sizes, means.rank, mixture->priors);
}

/* Works out the padding and the intercepts. */
static void settle(Runtime *runtime, const Learned *learned)
{
    Factor words = words_of(learned);
    Mixture *mixture = learned->state;
    double gains[MAX_RANK], totals[MAX_RANK], roots = 0, mean = 0;
    int rank = words.rank;

    likelihood_gains(learned, gains);
    factor_sums(runtime, &words, NULL, totals);
    for (int32_t i = 0; i < words.count; i++) {
        roots += sqrt(total_count(&words, i, gains));
        runtime->poll(runtime);
    }
    for (int c = 0; c < rank; c++)
        mean += (totals[c] *= gains[c]) / rank;
    mixture->padding = roots > 0 ? mixture->smoothing * mean / roots : 1;
    mixture->intercepts = ALLOCATE(runtime, double, rank);
    for (int c = 0; c < rank; c++)
        mixture->intercepts[c] = totals[c] >= DBL_MIN
                                     ? -logarithm(totals[c] + mixture->smoothing * mean)
                                     : -MAX_MAGNITUDE;
    (void)add_priors(mixture, totals, rank, mixture->intercepts);
}

Learned mixture_create(Runtime *runtime, Basis basis, const Mixture *like, const double *sizes)
{
    Mixture *mixture = ALLOCATE(runtime, Mixture, 1);
    Learned learned = {&mixture_family, basis, mixture};

    *mixture = (Mixture){like->slope,
                         like->smoothing,
                         like->size_power,
                         like->least_evidence,
                         copy_values(runtime, sizes, basis.values.rank, basis.values.rank),
                         like->n_embedded};
    settle(runtime, &learned);
    if (mixture->n_embedded > 0)
        settle_embedding(runtime, &learned);
    if (mixture->least_evidence > 0)
        mixture->usual_evidence = find_usual_evidence(runtime, &learned);
    return learned;
}

typedef struct Weighing {
    const Kernels *kernels;
    const Factor *values;
    double padding, gains[MAX_RANK];
    Factor weights;
} Weighing;

static void weigh_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Weighing *self = argument;
    const Factor *values = self->values;

    for (int64_t i = first; i < end; i++) {
        const double *row = factor_row(values, i);
        double *weights = factor_row(&self->weights, i);
        double padding = self->padding * sqrt(total_count(values, i, self->gains));

        for (int c = 0; c < values->stride; c++)
            weights[c] = 1;
        for (int c = 0; padding > DBL_MIN && c < values->rank; c++)
            weights[c] += row[c] * self->gains[c] / padding;
    }
    self->kernels->logarithms((end - first) * values->stride, factor_row(&self->weights, first));
}

Factor likelihood_weights(Runtime *runtime, const Learned *learned)
{
    const Basis *basis = &learned->basis;
    const Mixture *mixture = learned->state;
    int32_t n_words = words_of(learned).count;
    Weighing self = {&runtime->kernels[DOUBLE], &basis->values, mixture->padding,
                     .weights =
                         factor_create(runtime, basis->values.count, basis->values.rank, DOUBLE)};

    likelihood_gains(learned, self.gains);
    runtime->parallel_for(runtime, n_words, grain_for(8 * (int64_t)self.weights.stride), weigh_rows,
                          &self);
    for (int c = 0; n_words < basis->values.count && c < basis->values.rank; c++) {
        double multiplier =
            mixture->lengths[c] > 0 ? PULL * basis->scales[c] / mixture->lengths[c] : 0;

        for (int32_t i = n_words; i < basis->values.count; i++)
            factor_set(&self.weights, i, c, multiplier * factor_get(&basis->values, i, c));
        runtime->poll(runtime);
    }
    return self.weights;
}
