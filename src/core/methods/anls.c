/*
 * Alternating least squares: anls, and its one-sided forms onmf_l and onmf_r.
 *
 * Objective: ½‖A − WH‖² over W ≥ 0 (anls, onmf_l) and H ≥ 0 (anls, onmf_r), with l2_scores.
 * Step:      the exact minimiser for H, then for W: by NNLS where the factor is constrained,
 *            starting from the last step's passive sets, and by least squares where it is free.
 * Storage:   one row per item, in double precision.
 * Cost:      2k·nnz multiply-adds per step, and at most a few times k³/6 per constrained item.
 */
#include "core/linalg/nnls.h"
#include "core/methods/alternation.h"

typedef struct Anls {
    Alternation alternation;
    bool is_free[2];            /* by Side */
    NormalEquations *equations; /* one for all, or with unknown entries one for each worker */
    Factor *ridged;             /* as many, with l2_scores: their Gram matrices */
    int n_equations;
    NnlsWorkspace **workspaces;
} Anls;

/* The penalty l2_scores adds a part of the whole Gram matrix's diagonal to that of any rows. */
static void set_equations(const Anls *self, int number, const Factor *gram)
{
    const Solver *solver = self->alternation.solver;
    const Factor *whole = alternation_fixed_gram(&self->alternation);

    for (int c = 0; self->ridged && c < gram->rank; c++)
        for (int d = 0; d < gram->rank; d++)
            factor_set(&self->ridged[number], c, d,
                       factor_get(gram, c, d) +
                           (c == d ? solver->objective->l2_scores * factor_get(whole, c, c) : 0));
    normal_equations_set(solver->runtime, &self->equations[number],
                         self->ridged ? &self->ridged[number] : gram);
}

static void factor_equations(Alternation *alternation)
{
    set_equations((Anls *)alternation, 0, alternation_fixed_gram(alternation));
}

static void solve_rows(Alternation *alternation, const SharedRows *rows)
{
    const Anls *self = (const Anls *)alternation;
    const Solver *solver = alternation->solver;
    NormalEquations *equations = &self->equations[solver->masking ? rows->worker : 0];
    NnlsMode mode = alternation->iteration == 0 ? NON_NEGATIVE : NON_NEGATIVE_FROM_GUESS;

    if (solver->masking)
        set_equations(self, rows->worker, rows->gram);
    nnls_solve(solver->runtime, equations, self->workspaces[rows->worker],
               self->is_free[alternation->side] ? UNCONSTRAINED : mode, rows->count, rows->products,
               rows->x);
}

static void anls_begin(Solver *solver)
{
    Runtime *runtime = solver->runtime;
    Anls *self = ALLOCATE(runtime, Anls, 1);
    int rank = solver->factors.basis.rank;

    self->is_free[FEATURES] = solver->method->signed_basis;
    self->is_free[SAMPLES] = solver->method->signed_scores;
    self->n_equations = solver->masking ? runtime->workers : 1;
    self->equations = ALLOCATE(runtime, NormalEquations, self->n_equations);
    for (int i = 0; i < self->n_equations; i++)
        self->equations[i] = normal_equations_create(runtime, rank);
    self->ridged =
        solver->objective->l2_scores > 0 ? ALLOCATE(runtime, Factor, self->n_equations) : NULL;
    for (int i = 0; self->ridged && i < self->n_equations; i++)
        self->ridged[i] = factor_create_square(runtime, rank, DOUBLE);
    self->workspaces = ALLOCATE(runtime, NnlsWorkspace *, runtime->workers);
    for (int worker = 0; worker < runtime->workers; worker++)
        self->workspaces[worker] = nnls_workspace_create(runtime, rank, MAX_BLOCK_ITEMS);
    self->alternation.prepare = factor_equations;
    self->alternation.update = solve_rows;
    alternation_begin(solver, &self->alternation);
}

static void anls_end(Solver *solver)
{
    Anls *self = solver->state;

    for (int worker = 0; worker < solver->runtime->workers; worker++)
        nnls_workspace_release(solver->runtime, self->workspaces[worker]);
    RELEASE(solver->runtime, self->workspaces);
    for (int i = 0; i < self->n_equations; i++)
        normal_equations_release(solver->runtime, &self->equations[i]);
    RELEASE(solver->runtime, self->equations);
    for (int i = 0; self->ridged && i < self->n_equations; i++)
        factor_release(solver->runtime, &self->ridged[i]);
    RELEASE(solver->runtime, self->ridged);
    alternation_end(solver);
}

#define ALTERNATING_LEAST_SQUARES                                                                  \
    .precision = DOUBLE, .window = 1, .begin = anls_begin, .step = alternation_step, .end = anls_end

const Method anls_method = {ALTERNATING_LEAST_SQUARES};
const Method onmf_l_method = {ALTERNATING_LEAST_SQUARES, .signed_scores = true};
const Method onmf_r_method = {ALTERNATING_LEAST_SQUARES, .signed_basis = true};
