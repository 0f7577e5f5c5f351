/*
 * The Kullback-Leibler loss, by coordinate descent or by multiplicative updates (Lee and Seung).
 *
 * Objective: Σ a·ln(a / y) − a + y over W, H ≥ 0, where y is the entry of WH. The zeros of A add
 *            only their y, and all y add up to the product of the factors' sums.
 * Step:      for W and then H, each item's values move towards their minimum one by one, as
 *            divergence_move() says; or they are all multiplied by Σ a·weight / y over Σ weight.
 * Storage:   one row per item, and for each worker the other factor's rows of one item.
 * Cost:      about 10k·nnz multiply-adds and up to 2k·nnz divisions per step; 5k·nnz for
 *            multiplicative updates.
 */
#include "core/kernels/kernels.h"
#include "core/solve/method.h"

/* A component whose partner adds up to less stays put: dividing would overflow. */
#define SMALLEST_TOTAL 1e-15

typedef struct Kl {
    Factor totals;   /* of the other factor: a row for each group, or just one */
    Factor *scratch; /* by worker */

    /* The running update. */
    Solver *solver;
    Side side;
} Kl;

static void kl_begin(Solver *solver)
{
    Runtime *runtime = solver->runtime;
    const Operand *operand = solver->operand;
    Kl *self = solver->state = ALLOCATE(runtime, Kl, 1);
    int rank = solver->factors.basis.rank;
    int64_t longest = 0;

    for (Side side = FEATURES; side <= SAMPLES; side++)
        for (int32_t i = 0; i < operand->count[side]; i++)
            longest = larger(longest,
                             operand->lines[side].offsets[i + 1] - operand->lines[side].offsets[i]);
    self->solver = solver;
    self->totals =
        factor_create(runtime, solver->matrix->groups[SAMPLES] ? N_GROUPS : 1, rank, DOUBLE);
    self->scratch = ALLOCATE(runtime, Factor, runtime->workers);
    for (int worker = 0; worker < runtime->workers; worker++)
        self->scratch[worker] =
            factor_create(runtime, divergence_scratch_rows(longest), rank, operand->precision);
}

/*
 * Sums each component of the other factor. With groups, each group's sums leave out its own items,
 * whose entries are unknown. A total of 0 tells the kernel to leave that component alone.
 */
static void take_totals(const Kl *self, const Factor *other, const uint8_t *groups)
{
    Runtime *runtime = self->solver->runtime;
    double *counted = groups ? ALLOCATE(runtime, double, other->count) : NULL;

    for (int group = 0; group < self->totals.count; group++) {
        double *totals = factor_row(&self->totals, group);

        for (int32_t i = 0; groups && i < other->count; i++)
            counted[i] = groups[i] != group;
        factor_sums(runtime, other, counted, totals);
        for (int c = 0; c < other->rank; c++)
            totals[c] = totals[c] > SMALLEST_TOTAL && !is_frozen(self->solver, self->side, c)
                            ? totals[c]
                            : 0;
    }
    RELEASE(runtime, counted);
}

static double update_block(void *argument, const ItemBlock *block)
{
    const Kl *self = argument;
    Solver *solver = self->solver;
    const SparseLines *lines = &solver->operand->lines[self->side];
    const uint8_t *groups = solver->matrix->groups[self->side];
    Precision precision = solver->operand->precision;

    double divergence = 0;

    for (int32_t i = block->first; i < block->first + block->count && !solver->runtime->cancelled();
         i++)
        divergence += solver->runtime->kernels[precision].lower_divergence(&(DivergenceStep){
            .entries = (const char *)lines->entries + lines->offsets[i] * entry_size(precision),
            .count = lines->offsets[i + 1] - lines->offsets[i],
            .other = solver_factor(solver, !self->side),
            .totals = factor_row(&self->totals, groups ? groups[i] : 0),
            .x = factor_row(solver_factor(solver, self->side), i),
            .sweeps = solver->method->multiplies ? 0 : 1,
            .measure = self->side == SAMPLES,
            .scratch = self->scratch[block->worker].values,
        });
    return divergence;
}

static double kl_step(Solver *solver)
{
    Kl *self = solver->state;
    const Operand *operand = solver->operand;
    double divergence = 0;

    for (self->side = FEATURES; self->side <= SAMPLES; self->side++) {
        take_totals(self, solver_factor(solver, !self->side), solver->matrix->groups[!self->side]);
        divergence = blocks_run(
            solver->blocks,
            &(BlockUpdate){.side = self->side, .update = update_block, .argument = self});
    }
    return divergence / (operand->mean * operand->count[FEATURES] * operand->count[SAMPLES]);
}

static void kl_end(Solver *solver)
{
    Kl *self = solver->state;

    for (int worker = 0; worker < solver->runtime->workers; worker++)
        factor_release(solver->runtime, &self->scratch[worker]);
    RELEASE(solver->runtime, self->scratch);
    factor_release(solver->runtime, &self->totals);
    RELEASE(solver->runtime, self);
}

#define DIVERGENCE                                                                                 \
    .needs_positive_start = true, .window = 1, .begin = kl_begin, .step = kl_step, .end = kl_end

const Method kl_coordinate_method = {DIVERGENCE, .precision = SINGLE, .revives = true};
const Method kl_multiplicative_method = {DIVERGENCE, .precision = DOUBLE, .multiplies = true};
