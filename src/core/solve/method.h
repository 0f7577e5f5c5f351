/* A method is one step that lowers the objective. The loop in descent.c does all the rest. */
#pragma once

#include "core/data/objective.h"
#include "core/linalg/blocks.h"
#include "core/solve/masking.h"

typedef struct Solver {
    Runtime *runtime;
    const struct Method *method;
    const Operand *operand;
    Blocks *blocks;
    Factors factors; /* the start, and after each step the best so far */
    Random random;
    const Matrix *matrix;
    const Objective *objective;
    const bool *frozen;   /* optional, by component: its weights must not move */
    Masking *masking;     /* NULL if every entry is known */
    const Factor *narrow; /* for its updates of blocks, or NULL */
    void *state;          /* the method's own */
} Solver;

typedef struct Method {
    Precision precision; /* to start in */
    bool signed_basis, signed_scores;
    bool needs_positive_start; /* it cannot leave every zero */
    bool multiplies;           /* its updates need non-negative data */
    bool extrapolates;         /* it gains more in a step, so it has tolerances of its own */
    bool revives;              /* worth going on after an idle component has been replaced */
    bool takes_shortcuts;      /* it can start by a rehearsal, and read narrow rows */
    int window;                /* the steps over which progress is judged */

    void (*begin)(Solver *solver);
    /* Returns the misfit of descent.h, which rounding can make slightly negative. */
    double (*step)(Solver *solver);
    void (*end)(Solver *solver);
} Method;

extern const Method hals_method, mu_method, anls_method, onmf_l_method, onmf_r_method;
extern const Method kl_coordinate_method, kl_multiplicative_method;

static inline Factor *solver_factor(Solver *solver, Side side)
{
    return side == FEATURES ? &solver->factors.basis : &solver->factors.scores;
}

static inline bool is_frozen(const Solver *solver, Side side, int component)
{
    return side == FEATURES && solver->frozen && solver->frozen[component];
}
