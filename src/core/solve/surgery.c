#include "core/solve/surgery.h"

#include <math.h>

#include "core/linalg/gram.h"
#include "core/linalg/ldl.h"
#include "core/linalg/matching.h"

/*
 * Gram is of one factor and own of the other. This lowers each component's worth to its squared
 * norm in own, times its squared distance from the span of the other components in gram.
 */
static void bound_worth(Runtime *runtime, const Factor *gram, const Factor *own, double *worth)
{
    Ldl ldl = ldl_create(runtime, gram->rank);
    double unit[MAX_RANK] = {0}, column[MAX_RANK];

    for (ldl.count = 0; ldl.count < gram->rank; ldl.count++)
        ldl.members[ldl.count] = ldl.count;
    ldl_factor(&ldl, &runtime->kernels[DOUBLE], gram);
    for (int c = 0; c < gram->rank; c++) {
        /* That distance is the reciprocal of the inverse's diagonal; a dependent one has none. */
        unit[c] = 1;
        ldl_solve(&ldl, unit, column);
        unit[c] = 0;
        worth[c] = fmin(worth[c], column[c] > 0 ? factor_get(own, c, c) / column[c] : 0);
        runtime->poll(runtime);
    }
    ldl_release(runtime, &ldl);
}

void components_worth(const Workload *workload, const Factors *factors, double *worth)
{
    Runtime *runtime = workload->runtime;
    Factor basis = gram_of(runtime, &factors->basis), scores = gram_of(runtime, &factors->scores);

    for (int c = 0; c < basis.rank; c++)
        worth[c] = INFINITY;
    bound_worth(runtime, &basis, &scores, worth);
    bound_worth(runtime, &scores, &basis, worth);
    for (int c = 0; c < basis.rank; c++)
        worth[c] /= workload->operand.squared_norm;
    factor_release(runtime, &basis);
    factor_release(runtime, &scores);
}

/* Returns by how much one of sample j's entries exceeds what the factors give it, or 0. */
static double positive_residual(const Workload *workload, const Factors *factors, int32_t j,
                                int32_t entry)
{
    const Sample *sample = &workload->matrix->samples[j];
    double residual = sample_value(sample, entry) / workload->summary->largest;

    for (int c = 0; c < factors->basis.rank; c++)
        residual -= factor_get(&factors->basis, sample_feature(sample, entry), c) *
                    factor_get(&factors->scores, j, c);
    return fmax(0, residual);
}

/* Writes a sample's positive residual into one column of a factor of zeros. */
static void write_residual(const Workload *workload, const Factors *factors, int32_t j,
                           const Factor *seeds, int column)
{
    const Sample *sample = &workload->matrix->samples[j];

    workload->runtime->poll(workload->runtime);
    for (int32_t entry = 0; entry < sample->count; entry++)
        factor_set(seeds, sample_feature(sample, entry), column,
                   positive_residual(workload, factors, j, entry));
}

static void normalize_components(Runtime *runtime, const Factor *factor)
{
    double scales[MAX_RANK];

    component_norms(runtime, factor, scales);
    for (int c = 0; c < factor->rank; c++)
        scales[c] = scales[c] > 1e-15 ? 1 / scales[c] : 0;
    factor_scale(runtime, factor, scales);
}

void component_copy(const Factors *target, int to, const Factors *source, int from)
{
    for (int32_t i = 0; i < target->basis.count; i++)
        factor_set(&target->basis, i, to, factor_get(&source->basis, i, from));
    for (int32_t j = 0; j < target->scores.count; j++)
        factor_set(&target->scores, j, to, factor_get(&source->scores, j, from));
}

static Factors empty_like(Runtime *runtime, const Factors *factors, int rank)
{
    Factor basis = factor_create(runtime, factors->basis.count, rank, factors->basis.precision);

    return (Factors){basis, factor_create(runtime, factors->scores.count, rank, basis.precision)};
}

void component_reseed(const Workload *workload, const Factors *factors, int component)
{
    Runtime *runtime = workload->runtime;
    const Matrix *matrix = workload->matrix;
    Factors seed = empty_like(runtime, factors, 1);
    int32_t worst = 0;
    double most = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        double squares = 0;

        runtime->poll(runtime);
        for (int32_t entry = 0; entry < matrix->samples[j].count; entry++)
            squares += pow(positive_residual(workload, factors, j, entry), 2);
        if (squares > most) {
            most = squares;
            worst = j;
        }
    }
    write_residual(workload, factors, worst, &seed.basis, 0);
    normalize_components(runtime, &seed.basis);
    component_copy(factors, component, &seed, 0);
    factors_release(runtime, &seed);
}

/* One side of the candidates, as the positive part of the residual times their other side. */
typedef struct Clustering {
    const Runtime *runtime;
    const Factor *fitted, *candidates; /* this side of each */
    Factor overlaps;                   /* of their other sides */
} Clustering;

static double cluster_block(void *argument, const ItemBlock *block)
{
    const Clustering *self = argument;
    Precision precision = self->overlaps.precision;
    void *out = factor_row(self->candidates, block->first);

    rows_times_square(self->runtime, factor_row(self->fitted, block->first), block->count,
                      &self->overlaps, block->scratch);
    for (int i = 0; i < block->count * self->overlaps.stride; i++) {
        double left =
            real_get(block->products, precision, i) - real_get(block->scratch, precision, i);

        real_set(out, precision, i, (left + fabs(left)) / 2);
    }
    return 0;
}

/* Refits one side of every candidate to the residual, with its other side held. */
static void cluster_side(Workload *workload, const Factors *factors, const Factors *candidates,
                         Side side)
{
    Runtime *runtime = workload->runtime;
    const Factor *fitted[2] = {&factors->basis, &factors->scores};
    const Factor *own[2] = {&candidates->basis, &candidates->scores};
    Factor overlaps = cross_gram(runtime, fitted[!side], own[!side]);
    Clustering self = {runtime, fitted[side], own[side],
                       factor_create_square(runtime, workload->rank, own[side]->precision)};

    factor_assign(runtime, &self.overlaps, &overlaps);
    blocks_run(workload->blocks, &(BlockUpdate){side, own[!side], cluster_block, &self});
    factor_release(runtime, &self.overlaps);
    factor_release(runtime, &overlaps);
}

/* All tries are fitted to the residual at once, each by itself, for the cost of two iterations. */
void component_from_residuals(Workload *workload, const Factors *factors, int component,
                              Random random)
{
    Runtime *runtime = workload->runtime;
    Factors candidates = empty_like(runtime, factors, workload->rank);
    double gains[MAX_RANK];
    int best = 0;

    (void)workload_operand(workload, factors->basis.precision);
    for (int c = 0; c < workload->rank; c++)
        write_residual(workload, factors,
                       (int32_t)(random_branch(random, c) % workload->matrix->n_samples),
                       &candidates.basis, c);
    /* Unknown entries would count as zeros here, so with them the first try stands as it is. */
    if (matrix_is_complete(workload->matrix)) {
        cluster_side(workload, factors, &candidates, SAMPLES);
        cluster_side(workload, factors, &candidates, FEATURES);
        normalize_components(runtime, &candidates.basis);
        cluster_side(workload, factors, &candidates, SAMPLES);
    }
    component_norms(runtime, &candidates.scores, gains);
    for (int c = 1; c < workload->rank; c++)
        best = gains[c] > gains[best] ? c : best;
    component_copy(factors, component, &candidates, best);
    factors_release(runtime, &candidates);
}
