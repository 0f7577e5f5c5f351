/*
 * Hierarchical alternating least squares, with extrapolation (Ang and Gillis).
 *
 * Objective: ½‖A − WH‖² over the known entries and W, H ≥ 0, plus the penalties.
 * Step:      for W and then H, a few sweeps of x_c ← max(0, x_c + (b_c − (Gx)_c) / G_cc) over each
 *            item's components, where b is its product with the other factor and G is that factor's
 *            Gram matrix. The result is then pushed further along its last move. If the error
 *            rises, the step is undone and taken again without the push, so it never goes up.
 * Storage:   one row per item, three copies of each factor, in either precision.
 * Cost:      2k·nnz + (sweeps + ½)·k²(m + n) multiply-adds per step.
 */
#include <math.h>
#include <string.h>

#include "core/kernels/kernels.h"
#include "core/solve/method.h"
#include "core/solve/momentum.h"
#include "core/solve/penalty.h"

static const Momentum first_momentum = {
    .value = 0.5, .ceiling = 1, .growth = 1.05, .shrink = 1.5, .ceiling_growth = 1.01};

/* The penalty on the basis is only approximated, so a step without a push can fail too. */
#define CAUTION_GROWTH 4
#define MOST_CAUTION 1000

/* A component whose partner has a smaller squared norm stays put: dividing would overflow. */
#define SMALLEST_DIAGONAL 1e-20

/* Thin products are cheap, but dense components overlap, so that fewer sweeps end in worse fits. */
#define THIN_SWEEPS 5

typedef struct HalsSide {
    Factor plain;  /* where the last sweeps ended */
    Factor pushed; /* that, extrapolated: what the other side sees */
    Factor spare;
    Factor gram; /* of pushed */
    int sweeps;
} HalsSide;

/* The accepted pair is W's pushed copy and H's plain one, whose error the sweeps measure. */
typedef struct Hals {
    HalsSide sides[2];
    Momentum momentum;
    double misfit;
    const Solver *solver;
    Penalty *penalty; /* NULL for none */

    /* The running update. */
    const Kernels *kernels;
    Side side;
    double push;
    const Factor *target;
    Factor gram, reciprocals; /* in the working precision */
} Hals;

/* More sweeps pay while they are cheap beside the product that they reuse. */
static int choose_sweeps(const Solver *solver, Side side, int rank)
{
    const Operand *operand = solver->operand;
    double product_work = (double)operand->n_stored / operand->count[side];
    /* A sparse product waits for memory, and less so for narrow rows. */
    double slowness = !operand_is_sparse(operand) ? 1 : solver->narrow ? 2 : 4;

    return operand->thin[side].values ? THIN_SWEEPS
                                      : (int)fmin(8, 2 + 0.25 * slowness * product_work / rank);
}

/* Renews the Gram matrix of a side's pushed copy. */
static void take_gram(Solver *solver, Side side)
{
    HalsSide *own = &((Hals *)solver->state)->sides[side];

    blocks_run(solver->blocks, &(BlockUpdate){.side = side,
                                              .result = &own->pushed,
                                              .gram = &own->gram,
                                              .narrow = solver->narrow});
}

static Penalty *begin_penalty(Solver *solver)
{
    Runtime *runtime = solver->runtime;
    const Matrix *matrix = solver->matrix;
    Penalty *penalty = penalty_create(runtime, solver->objective, solver->operand->squared_norm,
                                      matrix->n_features, solver->factors.basis.rank);

    penalty->sample_norms = ALLOCATE(runtime, double, matrix->n_samples);
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        penalty->sample_norms[j] = sample_norm(&matrix->samples[j]) / solver->operand->unit;
        runtime->poll(runtime);
    }
    take_gram(solver, FEATURES);
    return penalty;
}

static void hals_begin(Solver *solver)
{
    Runtime *runtime = solver->runtime;
    Hals *self = solver->state = ALLOCATE(runtime, Hals, 1);
    Precision precision = solver->operand->precision;
    int rank = solver->factors.basis.rank;

    for (Side side = FEATURES; side <= SAMPLES; side++) {
        HalsSide *own = &self->sides[side];
        const Factor *start = solver_factor(solver, side);
        Factor copy = factor_copy(runtime, start);

        own->pushed = side == FEATURES ? *start : copy;
        own->plain = side == FEATURES ? copy : *start;
        own->spare = factor_create(runtime, start->count, rank, precision);
        own->gram = factor_create_square(runtime, rank, DOUBLE);
        own->sweeps = choose_sweeps(solver, side, rank);
    }
    self->kernels = &runtime->kernels[precision];
    self->gram = factor_create_square(runtime, rank, precision);
    self->reciprocals = factor_create(runtime, 1, rank, precision);
    self->momentum = first_momentum;
    self->misfit = INFINITY;
    self->solver = solver;
    self->penalty = is_penalized(solver->objective) ? begin_penalty(solver) : NULL;
    take_gram(solver, SAMPLES);
}

/* Sweeps rows that have unknown entries, and so a Gram matrix of their own. */
static double sweep_known(void *argument, const SharedRows *rows)
{
    const Hals *self = argument;
    const Factor *gram = rows->gram;
    double reciprocals[MAX_RANK] = {0};

    /* Where no known entry bears on a value, it is zero. */
    for (int c = 0; c < gram->rank; c++) {
        if (is_frozen(self->solver, self->side, c) || factor_get(gram, c, c) > SMALLEST_DIAGONAL ||
            factor_get(&self->sides[!self->side].gram, c, c) <= SMALLEST_DIAGONAL)
            continue;
        for (int row = 0; row < rows->count; row++)
            rows->x[row * gram->stride + c] = rows->products[row * gram->stride + c] = 0;
    }
    prepare_diagonal(self->penalty, gram,
                     &(Factor){.values = reciprocals,
                               .count = 1,
                               .rank = gram->rank,
                               .stride = gram->stride,
                               .precision = DOUBLE},
                     SMALLEST_DIAGONAL);
    for (int c = 0; c < gram->rank; c++)
        reciprocals[c] = is_frozen(self->solver, self->side, c) ? 0 : reciprocals[c];
    return self->kernels->sweep(&(Sweep){.gram = gram,
                                         .reciprocals = reciprocals,
                                         .products = rows->products,
                                         .start = rows->x,
                                         .out = rows->x,
                                         .rows = rows->count,
                                         .sweeps = self->sides[self->side].sweeps,
                                         .measure = self->side == SAMPLES,
                                         .scratch = rows->scratch});
}

/* Sweeps a block and pushes the result. For H, it returns the block's part of what is captured. */
static double sweep_block(void *argument, const ItemBlock *block)
{
    const Hals *self = argument;
    const HalsSide *own = &self->sides[self->side];
    const void *start = factor_row(&own->pushed, block->first);
    void *fresh = factor_row(&own->spare, block->first);
    double captured;

    if (self->penalty)
        penalty_apply(self->penalty, &own->pushed, block->first, block->count, block->products);
    if (self->solver->masking) {
        memcpy(fresh, start, sizeof(double) * block->count * own->spare.stride);
        captured = masking_update(self->solver->masking, block, fresh, sweep_known, argument);
    } else {
        captured = self->kernels->sweep(&(Sweep){
            .gram = &self->gram,
            .reciprocals = self->reciprocals.values,
            .products = block->products,
            .start = start,
            .out = fresh,
            .rows = block->count,
            .sweeps = own->sweeps,
            .measure = self->side == SAMPLES,
            .scratch = block->scratch,
        });
    }
    self->kernels->extrapolate((int64_t)block->count * own->spare.stride, self->push, fresh,
                               factor_row(&own->plain, block->first),
                               factor_row(self->target, block->first));
    return captured;
}

static void prepare_penalty(Solver *solver, Side side)
{
    Hals *self = solver->state;
    const HalsSide *w = &self->sides[FEATURES], *h = &self->sides[SAMPLES];
    double usage[MAX_RANK];

    if (side == SAMPLES) {
        penalty_for_scores(self->penalty, &w->gram);
    } else {
        factor_sums(solver->runtime, &h->pushed, self->penalty->sample_norms, usage);
        penalty_for_basis(solver->runtime, self->penalty, &w->pushed,
                          (const Factor *[]){&w->gram, &h->gram}, usage);
    }
}

/* Sweeps one side into its spare copy, and pushes that into target. */
static double sweep_side(Solver *solver, Side side, const Factor *other, const Factor *target)
{
    Hals *self = solver->state;
    const Factor *gram = &self->sides[!side].gram;

    if (self->penalty)
        prepare_penalty(solver, side);
    if (solver->masking)
        masking_prepare(solver->masking, side, other, gram);
    factor_assign(solver->runtime, &self->gram, gram);
    prepare_diagonal(self->penalty, &self->gram, &self->reciprocals, SMALLEST_DIAGONAL);
    for (int c = 0; c < gram->rank; c++)
        if (is_frozen(solver, side, c))
            factor_set(&self->reciprocals, 0, c, 0);
    self->side = side;
    self->target = target;
    return blocks_run(solver->blocks, &(BlockUpdate){
                                          .side = side,
                                          .other = other,
                                          .update = sweep_block,
                                          .argument = self,
                                          .result = target,
                                          .gram = &self->sides[side].gram,
                                          .narrow = solver->narrow,
                                      });
}

/*
 * Updates W and then H, and keeps the result unless the misfit rose. Returns whether it did. The
 * copies that it writes are chosen so that the accepted pair survives until then.
 */
static bool try_step(Solver *solver, double push)
{
    Hals *self = solver->state;
    HalsSide *w = &self->sides[FEATURES], *h = &self->sides[SAMPLES];

    self->push = push;
    sweep_side(solver, FEATURES, &h->pushed, &w->plain);

    double captured = sweep_side(solver, SAMPLES, &w->plain, &h->pushed);

    if (self->penalty)
        captured -= 2 * penalty_on_basis(solver->runtime, self->penalty, &w->plain, &w->gram);

    double misfit = 1 - captured / solver->operand->squared_norm;

    if (!(misfit <= self->misfit)) {
        factor_assign(solver->runtime, &w->plain, &w->pushed);
        factor_assign(solver->runtime, &h->pushed, &h->plain);
        take_gram(solver, SAMPLES);
        if (self->penalty)
            take_gram(solver, FEATURES);
        return false;
    }
    solver->factors = (Factors){.basis = w->plain, .scores = h->spare};
    w->plain = w->spare;
    w->spare = w->pushed;
    w->pushed = solver->factors.basis;
    h->spare = h->plain;
    h->plain = solver->factors.scores;
    self->misfit = misfit;
    return true;
}

static double hals_step(Solver *solver)
{
    Hals *self = solver->state;

    if (isinf(self->misfit)) {
        /* The move away from the start says nothing about the way ahead. */
        try_step(solver, 0);
    } else if (try_step(solver, self->momentum.value)) {
        momentum_after_gain(&self->momentum);
    } else {
        momentum_after_loss(&self->momentum);
        while (!try_step(solver, 0) && solver->objective->l1_basis > 0 &&
               self->penalty->caution < MOST_CAUTION)
            self->penalty->caution *= CAUTION_GROWTH;
    }
    return self->misfit;
}

static void hals_end(Solver *solver)
{
    Runtime *runtime = solver->runtime;
    Hals *self = solver->state;

    for (Side side = FEATURES; side <= SAMPLES; side++) {
        HalsSide *own = &self->sides[side];

        factor_release(runtime, side == FEATURES ? &own->plain : &own->pushed);
        factor_release(runtime, &own->spare);
        factor_release(runtime, &own->gram);
    }
    factor_release(runtime, &self->gram);
    factor_release(runtime, &self->reciprocals);
    penalty_release(runtime, self->penalty);
    RELEASE(runtime, self);
}

const Method hals_method = {
    .precision = SINGLE,
    .extrapolates = true,
    .revives = true,
    .takes_shortcuts = true,
    .window = 3,
    .begin = hals_begin,
    .step = hals_step,
    .end = hals_end,
};
