#include "core/methods/alternation.h"

#include <math.h>

#include "core/linalg/gram.h"

/* A component with a smaller squared norm has nothing left to rescale. */
#define VANISHED 1e-200

/* Gives a vanished component a new direction, and so a chance to come back. Returns its norm. */
static double redraw_component(Alternation *self, int component)
{
    const Factor *basis = &self->solver->factors.basis;
    Random stream = random_branch(random_branch(self->solver->random, self->iteration), component);
    double squares = 0;

    self->solver->runtime->poll(self->solver->runtime);
    for (int32_t i = 0; i < basis->count; i++) {
        double weight = random_uniform(stream, i);

        factor_set(basis, i, component, weight);
        squares += weight * weight;
    }
    return sqrt(squares);
}

/*
 * Gives W unit columns and H their scale, so WH stays as it is. H's Gram matrix goes stale, but the
 * next update renews it.
 */
static void normalize_basis(Alternation *self)
{
    Solver *solver = self->solver;
    const Factor *gram = &self->grams[FEATURES];
    double to_unit[MAX_RANK] = {0}, norms[MAX_RANK] = {0};
    bool redrawn = false;

    for (int c = 0; c < gram->rank; c++) {
        bool vanished = !(factor_get(gram, c, c) > VANISHED);

        norms[c] = vanished ? 0 : sqrt(factor_get(gram, c, c));
        to_unit[c] = 1 / (vanished ? redraw_component(self, c) : norms[c]);
        redrawn |= vanished;
    }
    factor_scale(solver->runtime, &solver->factors.basis, to_unit);
    factor_scale(solver->runtime, &solver->factors.scores, norms);

    for (int c = 0; c < gram->rank; c++)
        for (int d = 0; d < gram->rank; d++)
            factor_set(gram, c, d, factor_get(gram, c, d) * to_unit[c] * to_unit[d]);
    if (redrawn)
        blocks_run(
            solver->blocks,
            &(BlockUpdate){.side = FEATURES, .result = &solver->factors.basis, .gram = gram});
}

void alternation_begin(Solver *solver, Alternation *self)
{
    solver->state = self;
    self->solver = solver;
    self->grams[FEATURES] = gram_of(solver->runtime, &solver->factors.basis);
    self->grams[SAMPLES] =
        factor_create_square(solver->runtime, solver->factors.basis.rank, DOUBLE);
    normalize_basis(self);
}

/* Updates rows that have unknown entries. Returns their part of 2⟨A, WH⟩ − ‖WH‖². */
static double update_known(void *argument, const SharedRows *rows)
{
    Alternation *self = argument;
    const double *fitted = rows->scratch;
    double captured = 0;

    self->update(self, rows);
    if (self->side == SAMPLES)
        return 0;
    rows_times_square(self->solver->runtime, rows->x, rows->count, rows->gram, rows->scratch);
    for (int i = 0; i < rows->count * rows->gram->stride; i++)
        captured += rows->x[i] * (2 * rows->products[i] - fitted[i]);
    return captured;
}

/*
 * Returns the block's part of 2⟨A, WH⟩, less its part of ‖WH‖² if some entries are unknown.
 * Otherwise the caller gets ‖WH‖² from the Gram matrices.
 */
static double update_block(void *argument, const ItemBlock *block)
{
    Alternation *self = argument;
    const Factor *factor = solver_factor(self->solver, self->side);
    double *x = factor_row(factor, block->first);

    if (self->solver->masking)
        return masking_update(self->solver->masking, block, x, update_known, self);
    self->update(self, &(SharedRows){.gram = alternation_fixed_gram(self),
                                     .count = block->count,
                                     .worker = block->worker,
                                     .products = block->products,
                                     .x = x,
                                     .scratch = block->scratch});
    return self->side == FEATURES ? 2 * block_overlap(block, factor) : 0;
}

static double update_side(Alternation *self, Side side)
{
    self->side = side;
    if (self->solver->masking)
        masking_prepare(self->solver->masking, side, solver_factor(self->solver, !side),
                        alternation_fixed_gram(self));
    else if (self->prepare)
        self->prepare(self);
    return blocks_run(self->solver->blocks, &(BlockUpdate){
                                                .side = side,
                                                .other = solver_factor(self->solver, !side),
                                                .update = update_block,
                                                .argument = self,
                                                .result = solver_factor(self->solver, side),
                                                .gram = &self->grams[side],
                                            });
}

double alternation_step(Solver *solver)
{
    Alternation *self = solver->state;

    update_side(self, SAMPLES);

    double captured = update_side(self, FEATURES);

    if (!solver->masking)
        captured -= gram_inner_product(&self->grams[FEATURES], &self->grams[SAMPLES]);
    for (int c = 0; c < self->grams[FEATURES].rank; c++)
        captured -= solver->objective->l2_scores * factor_get(&self->grams[FEATURES], c, c) *
                    factor_get(&self->grams[SAMPLES], c, c);
    self->iteration++;
    normalize_basis(self);
    return 1 - captured / solver->operand->squared_norm;
}

void alternation_end(Solver *solver)
{
    Alternation *self = solver->state;

    factor_release(solver->runtime, &self->grams[FEATURES]);
    factor_release(solver->runtime, &self->grams[SAMPLES]);
    RELEASE(solver->runtime, self);
}
