#include "core/fit/updating.h"

#include <math.h>

#include "core/families/centroid/centroid.h"
#include "core/families/factors/improve.h"
#include "core/families/mixture/likelihood.h"
#include "core/families/mixture/mixture.h"
#include "core/linalg/gram.h"

/* The old samples hold the basis in place, so few rounds are needed unless they are few. */
#define MOST_ROUNDS 10
#define SWEEPS 3

/* These are parts of one sample, and of a component of the mean size. */
#define LEAST_SIZE 0.01
#define LEAST_GUIDE 0.25

Fit update_centroids(Runtime *runtime, const Updating *updating)
{
    Basis earlier = updating->earlier;
    double *sizes = earlier.learned.sizes;

    factor_scale(runtime, &earlier.values, earlier.scales);
    factor_scale(runtime, &earlier.values, sizes);
    centroid_add(runtime, updating->matrix, updating->labels, &earlier.values, sizes);
    return fit_scores_only(runtime, updating->matrix,
                           centroid_of_sums(runtime, earlier.values, sizes));
}

static int rounds_for(const Updating *updating, double new_part)
{
    return (int)smaller(updating->max_iterations, 1 + (int64_t)(new_part * MOST_ROUNDS));
}

Fit update_mixture(Runtime *runtime, const Updating *updating)
{
    const Matrix *matrix = updating->matrix;
    Basis earlier = updating->earlier, guide = earlier;
    int rank = earlier.values.rank;
    double sizes[MAX_RANK], old_weight = 0, new_weight = matrix_total_weight(matrix);

    for (int c = 0; c < rank; c++)
        old_weight += earlier.learned.sizes[c];

    /* A component whose members have been forgotten keeps its shape, and can still win new ones. */
    for (int c = 0; c < rank; c++) {
        earlier.learned.sizes[c] = fmax(earlier.learned.sizes[c],
                                        LEAST_SIZE * fmin(new_weight / matrix->n_samples,
                                                          old_weight > 0 ? old_weight : INFINITY));
        sizes[c] =
            old_weight > 0 ? fmax(earlier.learned.sizes[c], LEAST_GUIDE * old_weight / rank) : 1;
    }
    guide.learned.sizes = sizes;
    likelihood_settle(runtime, &guide);

    Projector *projector = projector_create(runtime, &guide, (Objective){0});
    Factor start = project(runtime, projector, (ProjectionRequest){matrix}).scores;

    projector_release(runtime, projector);

    Mixed mixed = mix(runtime,
                      &(Mixing){matrix,
                                updating->summary,
                                earlier.decision,
                                {.count = rank, .seeds = (Seeds *)updating->seeds},
                                &earlier,
                                updating->fixed,
                                updating->tolerance,
                                1 + rounds_for(updating, new_weight / (old_weight + new_weight))},
                      &start);

    factor_release(runtime, &start);
    factor_release(runtime, &earlier.values);
    mixed.converged = true;
    return fit_of_mixed(runtime, matrix, mixed);
}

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
static Sums recall_sums(Runtime *runtime, const Factor *basis, const Learned *learned, double unit,
                        const double *norms)
{
    int rank = basis->rank;
    Sums sums = sums_create(runtime, basis->count, rank);
    Factor crossed = factor_create_square(runtime, rank, DOUBLE);

    sums.size = pow(learned->norm / unit, 2);
    for (int c = 0; c < rank; c++) {
        for (int d = 0; d < rank; d++) {
            factor_set(&crossed, c, d, learned->overlaps[c * rank + d] * sums.size * norms[d]);
            factor_set(&sums.gram, c, d, factor_get(&crossed, c, d) * norms[c]);
        }
    }
    runtime->parallel_for(runtime, basis->count, grain_for((int64_t)rank * rank), recall_rows,
                          &(Recalling){&runtime->kernels[DOUBLE], basis, &crossed, &sums.products});
    factor_release(runtime, &crossed);
    return sums;
}

Fit update_factors(Runtime *runtime, const Updating *updating)
{
    Basis earlier = updating->earlier, old = basis_from_solver(runtime, &earlier.values);
    int rank = earlier.values.rank;
    double unit = hypot(earlier.learned.norm, updating->summary->norm), norms[MAX_RANK],
           growth[MAX_RANK] = {0};
    Fit fit = {.basis = old,
               .shares = ALLOCATE(runtime, double, rank),
               .converged = true,
               .iterations = rounds_for(updating, pow(updating->summary->norm / unit, 2))};
    Learned learned = {.overlaps = ALLOCATE(runtime, double, rank *rank), .norm = unit};

    fit.objectives = ALLOCATE(runtime, double, fit.iterations);
    for (int c = 0; c < rank; c++)
        growth[c] = 1;
    for (int round = 0; round < fit.iterations; round++) {
        Sums sums = recall_sums(runtime, &old.values, &earlier.learned, unit, growth);
        Projector *projector = projector_create(runtime, &fit.basis, (Objective){0});
        Projection projection =
            project(runtime, projector, (ProjectionRequest){updating->matrix, true});

        runtime->report(runtime, PHASE_SOLVING, round + 1, NAN);
        sums_add(runtime, &sums, updating->matrix, projector, &projection, (Scaling){unit});
        fit_measure_shares(runtime, updating->matrix, projector, &projection.scores, &fit);
        fit.objectives[round] = sums.objective * unit * unit;

        Factor values = improve_basis(runtime, &fit.basis.values, &sums, &(Objective){0},
                                      updating->fixed, SWEEPS);

        /* Components go back to unit norm, and all scores so far take up the difference. */
        component_norms(runtime, &values, norms);
        for (int c = 0; c < rank; c++) {
            growth[c] *= norms[c];
            for (int d = 0; d < rank; d++)
                factor_set(&sums.gram, c, d, factor_get(&sums.gram, c, d) * norms[c] * norms[d]);
        }
        learned_set_overlaps(&learned, &sums.gram, 1);
        if (round > 0)
            basis_release(runtime, &fit.basis);
        fit.basis = basis_from_solver(runtime, &values);
        factor_release(runtime, &values);
        projection_release(runtime, &projection);
        projector_release(runtime, projector);
        sums_release(runtime, &sums);
    }
    for (int c = 0; c < rank; c++)
        if (updating->fixed[c])
            basis_copy_component(runtime, &fit.basis, c, &earlier, c);
    fit.basis.learned = learned;
    basis_release(runtime, &old);
    factor_release(runtime, &earlier.values);
    return fit;
}
