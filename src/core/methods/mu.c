/*
 * Multiplicative updates (Lee and Seung).
 *
 * Objective: ½‖A − WH‖² over W, H ≥ 0.
 * Step:      H ← H ∘ WᵀA ⊘ (WᵀWH + ε), then W ← W ∘ AHᵀ ⊘ (WHHᵀ + ε).
 * Storage:   one row per item, in double precision.
 * Cost:      2k·nnz + 1.5k²(m + n) multiply-adds per step.
 */
#include "core/methods/alternation.h"

/* This only guards against 0/0. It does not depend on the data's scale, as A's largest entry is 1.
 */
#define EPSILON 1e-100

static void multiply_rows(Alternation *self, const SharedRows *rows)
{
    const double *products = rows->products, *fitted = rows->scratch;
    double *restrict x = rows->x;
    int count = rows->count * rows->gram->stride;

    rows_times_square(self->solver->runtime, x, rows->count, rows->gram, rows->scratch);
    for (int i = 0; i < count; i++)
        x[i] = x[i] * products[i] / (fitted[i] + EPSILON);
}

static void mu_begin(Solver *solver)
{
    Alternation *self = ALLOCATE(solver->runtime, Alternation, 1);

    self->update = multiply_rows;
    alternation_begin(solver, self);
}

const Method mu_method = {
    .precision = DOUBLE,
    .needs_positive_start = true,
    .multiplies = true,
    .window = 1,
    .begin = mu_begin,
    .step = alternation_step,
    .end = alternation_end,
};
