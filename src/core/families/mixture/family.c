/* How a mixture scores, explains and is edited, and its table. */
#include "core/families/mixture/mixture.h"

#include <string.h>

#include "core/data/exponential.h"
#include "core/fit/holdout.h"
#include "core/project/products.h"

static double members_of_products(const void *argument, const Sample *sample, double *products,
                                  const double *of_tail)
{
    const Learned *learned = argument;
    const Mixture *mixture = learned->state;
    int rank = learned->basis.values.rank, nearest = 0;
    double mass = 0;

    for (int32_t i = 0; i < sample->count; i++)
        mass += sample_value(sample, i);
    if (!(mass > 0) && !of_tail) {
        memset(products, 0, sizeof(double) * rank);
        return 1;
    }

    const double *intercepts = mass > 0 ? mixture->intercepts : mixture->priors;

    for (int c = 0; c < rank; c++) {
        products[c] =
            (mass > 0 ? products[c] / mass : 0) + intercepts[c] + (of_tail ? of_tail[c] : 0);
        nearest = products[c] > products[nearest] ? c : nearest;
    }

    double of_embedding = of_tail ? of_tail[nearest] : 0;
    double of_words = products[nearest] - intercepts[nearest] - of_embedding;

    softmax(products, mixture->slope, rank, products);
    return familiarity_of(mixture, nearest, sample, of_words, of_embedding);
}

static Projection mixture_score(Runtime *runtime, const Scorer *scorer, ProjectionRequest request)
{
    Projection found = scores_of_products(runtime, &scorer->derived, request.matrix,
                                          members_of_products, &scorer->learned);
    Projection measured = request.with_errors ? measure_scores(runtime, scorer->projector,
                                                               request.matrix, found.scores)
                                              : found;

    measured.familiarities = found.familiarities;
    return measured;
}

static void mixture_strengths(const Scorer *scorer, const double *scores, double *strengths)
{
    memcpy(strengths, scores, sizeof(double) * scorer->learned.basis.values.rank);
}

/* A feature speaks for a component as far as it is likelier there than in the others. */
static void mixture_explain(Runtime *runtime, Learned *rows, const double *scores)
{
    Factor weights = likelihood_weights(runtime, rows);

    for (int32_t i = 0; i < weights.count; i++) {
        double *row = factor_row(&weights, i), total = 0;

        for (int c = 0; c < weights.rank; c++)
            total += row[c];
        for (int c = 0; c < weights.rank; c++)
            row[c] -= (total - row[c]) / (double)larger(1, weights.rank - 1);
        runtime->poll(runtime);
    }
    factor_release(runtime, &rows->basis.values);
    rows->basis.values = weights;
}

/* The merged component is the mean of all their members, whose memberships stay whole. */
static Basis mixture_merge(Runtime *runtime, const Learned *learned, const bool *chosen,
                           const double *shares, double *worth)
{
    const Basis *basis = &learned->basis;
    const Mixture *mixture = learned->state;
    Basis merged = basis_from_weights(runtime, mean_of_components(runtime, &basis->values, chosen,
                                                                  mixture->sizes, basis->scales));

    basis_round(runtime, &merged);
    for (int c = 0; c < basis->values.rank; c++)
        worth[c] = 1;
    return merged;
}

static void mixture_pass_on(Runtime *runtime, const void *old_state, const Factor *heirs,
                            Learned *edited)
{
    const Mixture *old = old_state;
    Factor sizes =
        pass_on_scores(runtime, &(Factor){old->sizes, 1, heirs->count, heirs->count, DOUBLE}, heirs,
                       edited->basis.values.rank);

    *edited = mixture_create(runtime, edited->basis, old, sizes.values);
}

static void mixture_reorder(void *state, const int *order, int rank)
{
    Mixture *mixture = state;

    reorder_values(mixture->intercepts, order, rank, -MAX_MAGNITUDE);
    reorder_values(mixture->sizes, order, rank, 0);
    if (mixture->usual_evidence)
        reorder_values(mixture->usual_evidence, order, rank, 0);
    if (mixture->n_embedded > 0) {
        reorder_values(mixture->lengths, order, rank, 0);
        reorder_values(mixture->priors, order, rank, -MAX_MAGNITUDE);
    }
}

static bool mixture_is_in_range(const void *state, int rank)
{
    const Mixture *mixture = state;

    return all_in_range(&mixture->slope, 1, 1 / LARGEST_SLOPE, LARGEST_SLOPE) &&
           all_in_range(&mixture->smoothing, 1, 1e-10, 1) &&
           all_in_range(&mixture->size_power, 1, 0, 10) &&
           all_in_range(&mixture->least_evidence, 1, 0, 1) &&
           (!mixture->usual_evidence ||
            all_in_range(mixture->usual_evidence, rank, 0, MAX_MAGNITUDE)) &&
           (mixture->n_embedded <= 0 ||
            (all_in_range(mixture->lengths, rank, 0, MAX_MAGNITUDE) &&
             all_in_range(mixture->priors, rank, -MAX_MAGNITUDE, MAX_MAGNITUDE))) &&
           all_in_range(mixture->sizes, rank, 0, MAX_MAGNITUDE) &&
           all_in_range(&mixture->padding, 1, 0, MAX_MAGNITUDE) &&
           all_in_range(mixture->intercepts, rank, -MAX_MAGNITUDE, MAX_MAGNITUDE);
}

static int32_t mixture_count_tail(const void *state)
{
    return ((const Mixture *)state)->n_embedded;
}

const Family mixture_family = {
    .rank = RANK_GIVEN,
    .reconstructs = true,
    .has_probabilities = true,
    .has_topics = true,
    .takes_embedding = true,
    .needs_non_negative = true,
    .scan_needs_start = true,
    .precision = {SINGLE, SINGLE},
    .fit = mixture_fit,
    .fit_by_scan = mixture_fit_by_scan,
    .update = mixture_update,
    .add = mixture_add,
    .find_rank = mixture_find_rank,
    .hold_out = mixture_hold_out,
    .attempt = mixture_attempt,
    .score = mixture_score,
    .derive_weights = likelihood_weights,
    .strengths = mixture_strengths,
    .explain = mixture_explain,
    .rates = likelihood_rates,
    .gains = likelihood_gains,
    .merge = mixture_merge,
    .pass_on = mixture_pass_on,
    .reorder = mixture_reorder,
    .is_in_range = mixture_is_in_range,
    .count_tail = mixture_count_tail,
};
