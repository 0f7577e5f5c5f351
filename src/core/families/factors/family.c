/* How a factorization scores and merges components, and its tables. */
#include "core/families/factors/factors.h"

#include <math.h>

#include "core/fit/holdout.h"
#include "core/linalg/gram.h"

Projection factors_score(Runtime *runtime, const Scorer *scorer, ProjectionRequest request)
{
    return project(runtime, scorer->projector, request);
}

/* A strength is |score| times the component's norm. */
void factors_strengths(const Scorer *scorer, const double *scores, double *strengths)
{
    const Basis *basis = &scorer->learned.basis;

    for (int c = 0; c < basis->values.rank; c++)
        strengths[c] = fabs(scores[c]) * basis->scales[c] * scorer->projector->norms[c];
}

/* A negative score is driven by the features with negative weights. */
void factors_explain(Runtime *runtime, Learned *rows, const double *scores)
{
    double signs[MAX_RANK];

    for (int c = 0; c < rows->basis.values.rank; c++)
        signs[c] = copysign(1, scores[c]);
    factor_scale(runtime, &rows->basis.values, signs);
}

/* The components count by their shares, and a score is worth its overlap with their mean. */
Basis factors_merge(Runtime *runtime, const Learned *learned, const bool *chosen,
                    const double *shares, double *worth)
{
    const Basis *basis = &learned->basis;
    double units[MAX_RANK];

    component_norms(runtime, &basis->values, units);
    for (int c = 0; c < basis->values.rank; c++)
        units[c] = units[c] > 0 ? 1 / units[c] : 0;

    Factor mean = mean_of_components(runtime, &basis->values, chosen, shares, units);
    Basis merged = basis_from_solver(runtime, &mean);

    for (int c = 0; c < basis->values.rank; c++) {
        worth[c] = 0;
        for (int32_t i = 0; chosen[c] && i < mean.count; i++)
            worth[c] += basis_weight(basis, i, c) * basis_weight(&merged, i, 0);
        runtime->poll(runtime);
    }
    return merged;
}

static Fit take_samples_as_basis(Runtime *runtime, const Fitting *fitting)
{
    return (Fit){{fitting->family, basis_from_samples(runtime, fitting->matrix)}};
}

#define FACTORIZATION                                                                              \
    SCORED_BY_PROJECTION, .rank = RANK_GIVEN, .precision = {SINGLE, SINGLE}, .fit = factors_fit,   \
                          .hold_out = factors_hold_out, .attempt = factors_attempt

const Family factors_family = {FACTORIZATION};

const Family hals_family = {
    FACTORIZATION,
    .scan_needs_start = true,
    .find_rank = factors_find_rank,
    .fit_by_scan = factors_fit_by_scan,
    .update = factors_update,
    .add = factors_add,
    .merge = factors_merge,
    .pass_on = overlaps_pass_on,
    .reorder = overlaps_reorder,
    .is_in_range = overlaps_are_in_range,
};

const Family given_basis_family = {
    SCORED_BY_PROJECTION,
    .rank = RANK_OF_SAMPLES,
    .precision = {DOUBLE, DOUBLE},
    .fit = take_samples_as_basis,
};
