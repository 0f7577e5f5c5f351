/*
 * Non-negative centroid reduction.
 *
 * Objective: ½‖A − WH‖² over H ≥ 0, where column c of W is the mean of the samples of class c.
 * Step:      none; projecting the samples gives H.
 * Storage:   one row per feature, in double precision.
 * Cost:      nnz additions.
 */
#include "core/families/centroid/centroid.h"

#include "core/families/factors/factors.h"

static Learned with_sizes(Runtime *runtime, Basis basis, const double *sizes)
{
    Centroids *state = ALLOCATE(runtime, Centroids, 1);

    state->sizes = copy_values(runtime, sizes, basis.values.rank, basis.values.rank);
    return (Learned){&centroid_family, basis, state};
}

/* Takes the sums over. A label without samples gets a component of zeros. */
static Fit fit_of_sums(Runtime *runtime, Factor sums, const double *sizes)
{
    double divisors[MAX_RANK];

    for (int c = 0; c < sums.rank; c++)
        divisors[c] = sizes[c] > 0 ? sizes[c] : 1;
    factor_divide(runtime, &sums, divisors);
    return fit_of_known(runtime, with_sizes(runtime, basis_from_weights(runtime, sums), sizes));
}

/* Adds the samples to the sums so far, and measures the means on those samples. */
static Fit add_and_measure(Runtime *runtime, const Matrix *matrix, const Targets *targets,
                           Factor sums, double *sizes, bool keeps_scores)
{
    add_by_label(runtime, matrix, targets, &sums, sizes);

    Fit fit = fit_of_sums(runtime, sums, sizes);

    fit_measure(runtime, matrix, keeps_scores, &fit);
    fit.objectives[0] = fit.objective;
    return fit;
}

static Fit centroid_fit(Runtime *runtime, const Fitting *fitting)
{
    const Matrix *matrix = fitting->matrix;

    return add_and_measure(
        runtime, matrix, &fitting->targets,
        factor_create(runtime, matrix->n_features, fitting->settings.rank, DOUBLE),
        (double[MAX_RANK]){0}, true);
}

static Fit centroid_fit_by_scan(Runtime *runtime, Stream *stream, const Fitting *fitting)
{
    runtime->report(runtime, PHASE_SOLVING, 1, NAN);

    const Sums *sums = stream->pass(stream, (Pass){0});
    Fit fit = fit_of_sums(runtime, factor_copy(runtime, &sums->products), sums->strengths);

    sums = stream->pass(stream, (Pass){&centroid_family, &fit.learned, .only_measures = true});
    factors_record_pass(&fit, sums, &stream->summing, sums->objective);
    fit.objectives[0] = fit.objective;
    return fit;
}

static Fit centroid_update(Runtime *runtime, const Updating *updating)
{
    const Basis *earlier = &updating->earlier.basis;
    const Centroids *old = updating->earlier.state;
    double sizes[MAX_RANK] = {0};

    for (int c = 0; c < updating->earlier_rank; c++)
        sizes[c] = updating->decay * old->sizes[c];
    if (updating->summary->norm == 0)
        return fit_of_known(runtime, with_sizes(runtime, basis_unchanged(runtime, earlier), sizes));
    factor_scale(runtime, &earlier->values, earlier->scales);
    factor_scale(runtime, &earlier->values, sizes);
    return add_and_measure(runtime, updating->matrix, &updating->targets, earlier->values, sizes,
                           false);
}

static void centroid_reorder(void *state, const int *order, int rank)
{
    reorder_values(((Centroids *)state)->sizes, order, rank, 0);
}

static bool centroid_is_in_range(const void *state, int rank)
{
    return all_in_range(((const Centroids *)state)->sizes, rank, 0, MAX_MAGNITUDE);
}

const Family centroid_family = {
    SCORED_BY_PROJECTION,
    .rank = RANK_OF_LABELS,
    .precision = {DOUBLE, DOUBLE},
    .fit = centroid_fit,
    .fit_by_scan = centroid_fit_by_scan,
    .update = centroid_update,
    .add = factors_add,
    .reorder = centroid_reorder,
    .is_in_range = centroid_is_in_range,
};
