/* An update of a factorization: steps of hals on the sums of the old samples and the new ones. */
#include "core/families/factors/factors.h"

#include <math.h>

#include "core/families/factors/improve.h"
#include "core/linalg/gram.h"

#define SWEEPS 3

typedef struct Recalling {
    const Kernels *kernels;
    const Factor *basis, *overlaps, *products;
} Recalling;

static void recall_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Recalling *self = argument;

    for (int64_t i = first; i < end; i++)
        self->kernels->dense_product(
            &(DenseProduct){.left = (const void *[]){factor_row(self->basis, i)},
                            .rows = 1,
                            .depth = self->basis->rank,
                            .right = self->overlaps->values,
                            .out = factor_row(self->products, i),
                            .width = self->basis->stride,
                            .stride = self->basis->stride});
}

/* At a minimum A·Hᵀ is close to W·H·Hᵀ, so the overlaps stand in for the old samples. */
static Sums recall_sums(Runtime *runtime, const Factor *basis, const Overlaps *overlaps,
                        double unit, const double *norms)
{
    int rank = basis->rank;
    Sums sums = sums_create(runtime, basis->count, rank);
    Factor crossed = factor_create_square(runtime, rank, DOUBLE);

    sums.size = pow(overlaps->norm / unit, 2);
    for (int c = 0; c < rank; c++) {
        for (int d = 0; d < rank; d++) {
            factor_set(&crossed, c, d, overlaps->values[c * rank + d] * sums.size * norms[d]);
            factor_set(&sums.gram, c, d, factor_get(&crossed, c, d) * norms[c]);
        }
    }
    runtime->parallel_for(runtime, basis->count, grain_for((int64_t)rank * rank), recall_rows,
                          &(Recalling){&runtime->kernels[DOUBLE], basis, &crossed, &sums.products});
    factor_release(runtime, &crossed);
    return sums;
}

/* Takes one step from the fit's basis. Growth is how much each component's norm has changed. */
static Basis take_step(Runtime *runtime, const Updating *updating, Sums *sums, double *growth,
                       Fit *fit)
{
    const Overlaps *overlaps = fit->learned.state;
    int rank = fit->learned.basis.values.rank;
    Scorer *scorer = scorer_create(runtime, &fit->learned, (Objective){0});
    Scores scores = score(runtime, scorer, (ProjectionRequest){updating->matrix, true});
    double norms[MAX_RANK];

    runtime->report(runtime, PHASE_SOLVING, fit->iterations + 1, NAN);
    factors_add(runtime, sums, updating->matrix, &scores, &(Summing){overlaps->norm});
    fit_measure_shares(runtime, updating->matrix, &scores, fit);
    fit->objectives[fit->iterations++] = sums->objective * overlaps->norm * overlaps->norm;

    Factor values = improve_basis(runtime, &fit->learned.basis.values, sums, &(Objective){0},
                                  updating->fixed, SWEEPS);

    /* Components go back to unit norm, and all scores so far take up the difference. */
    component_norms(runtime, &values, norms);
    for (int c = 0; c < rank; c++) {
        growth[c] *= norms[c];
        for (int d = 0; d < rank; d++)
            factor_set(&sums->gram, c, d, factor_get(&sums->gram, c, d) * norms[c] * norms[d]);
    }
    overlaps_set(overlaps, &sums->gram, 1);
    scores_release(runtime, &scores);
    scorer_release(runtime, scorer);
    if (fit->iterations > 1)
        basis_release(runtime, &fit->learned.basis);

    Basis next = basis_from_solver(runtime, &values);

    factor_release(runtime, &values);
    return next;
}

Fit factors_update(Runtime *runtime, const Updating *updating)
{
    Learned earlier = updating->earlier;
    Overlaps *decayed = ALLOCATE(runtime, Overlaps, 1);
    int rank = earlier.basis.values.rank;

    *decayed = *(const Overlaps *)earlier.state;
    decayed->norm *= sqrt(updating->decay);
    if (updating->summary->norm == 0)
        return fit_of_known(
            runtime, (Learned){earlier.family, basis_unchanged(runtime, &earlier.basis), decayed});

    Basis old = basis_from_solver(runtime, &earlier.basis.values);
    double unit = hypot(decayed->norm, updating->summary->norm), growth[MAX_RANK] = {0};
    int n_rounds = update_rounds(updating, pow(updating->summary->norm / unit, 2));
    Fit fit =
        fit_begin(runtime, (Learned){earlier.family, old, overlaps_create(runtime, rank, unit)},
                  rank, n_rounds);

    for (int c = 0; c < rank; c++)
        growth[c] = 1;
    while (fit.iterations < n_rounds) {
        Sums sums = recall_sums(runtime, &old.values, decayed, unit, growth);

        fit.learned.basis = take_step(runtime, updating, &sums, growth, &fit);
        sums_release(runtime, &sums);
    }
    for (int c = 0; c < rank; c++)
        if (updating->fixed[c])
            basis_copy_component(runtime, &fit.learned.basis, c, &earlier.basis, c);
    basis_release(runtime, &old);
    factor_release(runtime, &earlier.basis.values);
    fit.converged = true;
    return fit;
}
