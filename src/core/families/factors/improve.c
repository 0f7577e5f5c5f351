#include "core/families/factors/improve.h"

#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"
#include "core/solve/penalty.h"

/* A step that fails ends the fit, so the penalty on the basis pulls harder than in hals. */
#define CAUTION 4

/* A component with a smaller part of ‖A‖² stays put, since dividing would overflow. */
#define SMALLEST_DIAGONAL 1e-30

typedef struct Sweeping {
    const Runtime *runtime;
    const Penalty *penalty;
    const Factor *products, *basis;
    Factor gram, reciprocals, scratch, out;
    int sweeps;
} Sweeping;

static void sweep_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Sweeping *self = argument;
    void *products = factor_row(self->products, first);

    penalty_apply(self->penalty, self->basis, (int32_t)first, (int)(end - first), products);
    self->runtime->kernels[DOUBLE].sweep(&(Sweep){
        .gram = &self->gram,
        .reciprocals = self->reciprocals.values,
        .products = products,
        .start = factor_row(self->basis, first),
        .out = factor_row(&self->out, first),
        .rows = (int)(end - first),
        .sweeps = self->sweeps,
        .scratch = factor_row(&self->scratch, (int64_t)worker * SWEEP_SCRATCH_ROWS),
    });
}

Factor improve_basis(Runtime *runtime, const Factor *basis, const Sums *sums,
                     const Objective *objective, const bool *frozen, int sweeps)
{
    int rank = basis->rank;
    Penalty *penalty = penalty_create(runtime, objective, sums->size, basis->count, rank);
    Factor basis_gram = gram_of(runtime, basis);
    Sweeping self = {
        runtime,
        penalty,
        &sums->products,
        basis,
        .sweeps = sweeps,
        .gram = factor_copy(runtime, &sums->gram),
        .reciprocals = factor_create(runtime, 1, rank, DOUBLE),
        .scratch = factor_create(runtime, runtime->workers * SWEEP_SCRATCH_ROWS, rank, DOUBLE),
        .out = factor_create(runtime, basis->count, rank, DOUBLE),
    };

    penalty->caution = CAUTION;
    penalty_for_basis(runtime, penalty, basis, (const Factor *[]){&basis_gram, &sums->gram},
                      sums->usage);
    prepare_diagonal(penalty, &self.gram, &self.reciprocals, SMALLEST_DIAGONAL * sums->size);
    for (int c = 0; frozen && c < rank; c++)
        if (frozen[c])
            factor_set(&self.reciprocals, 0, c, 0);
    runtime->parallel_for(runtime, basis->count,
                          round_up(grain_for((int64_t)sweeps * rank * rank), 16), sweep_rows,
                          &self);
    factor_release(runtime, &self.scratch);
    factor_release(runtime, &self.reciprocals);
    factor_release(runtime, &self.gram);
    factor_release(runtime, &basis_gram);
    penalty_release(runtime, penalty);
    return self.out;
}
