/* How a linear classifier scores, and its table. */
#include "core/families/linear/linear.h"

#include "core/fit/fit.h"
#include "core/fit/scorer.h"
#include "core/project/products.h"

static double margins_of_products(const void *argument, const Sample *sample, double *products,
                                  const double *of_tail)
{
    const Learned *learned = argument;
    const Linear *linear = learned->state;

    for (int c = 0; c < learned->basis.values.rank; c++)
        products[c] =
            sample_length(sample) > 0
                ? (of_tail ? products[c] + of_tail[c] : products[c]) * learned->basis.scales[c] +
                      linear->intercepts[c]
                : 0;
    return linear_familiarity(linear, products, learned->basis.values.rank, sample->unknown);
}

static Projection linear_score(Runtime *runtime, const Scorer *scorer, ProjectionRequest request)
{
    return scores_of_products(runtime, &scorer->learned.basis.values, request.matrix,
                              margins_of_products, &scorer->learned);
}

static void linear_strengths(const Scorer *scorer, const double *scores, double *strengths)
{
    linear_probabilities(scorer->learned.state, scores, scorer->learned.basis.values.rank,
                         strengths);
}

static bool linear_has_label_sets(const void *state)
{
    return ((const Linear *)state)->has_sets;
}

static void linear_reorder(void *state, const int *order, int rank)
{
    Linear *linear = state;

    reorder_values(linear->intercepts, order, rank, -MAX_MAGNITUDE);
    history_reorder(linear->history, order, rank);
}

static bool linear_is_in_range(const void *state, int rank)
{
    const Linear *linear = state;

    return all_in_range(&linear->slope, 1, 1 / LARGEST_SLOPE, LARGEST_SLOPE) &&
           all_in_range(&linear->offset, 1, -LARGEST_SLOPE, LARGEST_SLOPE) &&
           all_in_range(linear->intercepts, rank, -MAX_MAGNITUDE, MAX_MAGNITUDE) &&
           all_in_range(&linear->usual_evidence, 1, 0, 2) &&
           (!linear->history || history_is_in_range(linear->history, rank));
}

Learned linear_of_scaled(Runtime *runtime, Factor weights, Linear *linear, Precision precision)
{
    const Scaling *scaling = &linear->history->scaling;

    weights_from_scaled(runtime, scaling, &weights, linear->intercepts);

    Basis basis = basis_from_weights(runtime, weights);

    /* Scaled weights can differ by more than single precision spans, and must cancel in the
     * intercept. */
    if (precision == SINGLE && !scaling->scales)
        basis_round(runtime, &basis);
    return (Learned){&linear_family, basis, linear};
}

const Family linear_family = {
    .rank = RANK_OF_LABELS,
    .fewest_labels = 2,
    .has_probabilities = true,
    .takes_embedding = true,
    .takes_any_column = true,
    .scales_features = true,
    .scan_needs_start = true,
    .scan_holds_out = true,
    .precision = {DOUBLE, SINGLE},
    .fit = linear_fit,
    .fit_by_scan = linear_fit_by_scan,
    .update = linear_update,
    .add = linear_add,
    .score = linear_score,
    .strengths = linear_strengths,
    .has_label_sets = linear_has_label_sets,
    .reorder = linear_reorder,
    .is_in_range = linear_is_in_range,
};
