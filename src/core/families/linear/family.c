/* How a linear classifier scores, and its table. */
#include "core/families/linear/linear.h"

#include "core/project/products.h"

static void margins_of_products(const void *argument, const Sample *sample, double *products)
{
    const Learned *learned = argument;
    const Linear *linear = learned->state;

    for (int c = 0; c < learned->basis.values.rank; c++)
        products[c] =
            sample->count > 0 ? products[c] * learned->basis.scales[c] + linear->intercepts[c] : 0;
}

static Projection linear_score(Runtime *runtime, const Scorer *scorer, ProjectionRequest request)
{
    return (Projection){scores_of_products(runtime, &scorer->learned.basis.values, request.matrix,
                                           margins_of_products, &scorer->learned)};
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
    reorder_values(((Linear *)state)->intercepts, order, rank, -MAX_MAGNITUDE);
}

static bool linear_is_in_range(const void *state, int rank)
{
    const Linear *linear = state;

    return all_in_range(&linear->slope, 1, 1 / LARGEST_SLOPE, LARGEST_SLOPE) &&
           all_in_range(&linear->offset, 1, -LARGEST_SLOPE, LARGEST_SLOPE) &&
           all_in_range(linear->intercepts, rank, -MAX_MAGNITUDE, MAX_MAGNITUDE);
}

const Family linear_family = {
    .rank = RANK_OF_LABELS,
    .fewest_labels = 2,
    .has_probabilities = true,
    .scales_features = true,
    .precision = {DOUBLE, SINGLE},
    .fit = linear_fit,
    .score = linear_score,
    .strengths = linear_strengths,
    .has_label_sets = linear_has_label_sets,
    .reorder = linear_reorder,
    .is_in_range = linear_is_in_range,
};
