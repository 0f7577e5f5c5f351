/*
 * The penalties as terms of each item's least squares.
 *
 * As objective.h writes them they do not depend on a component's norm, so a solver need not hold it
 * at 1. For H they are exact. For W, the norm is bounded by a parabola that touches it, and the
 * ratio in the penalty on the basis is replaced by its tangent, with a pull towards where W is.
 */
#pragma once

#include "core/data/objective.h"
#include "core/linalg/blocks.h"

typedef struct Penalty {
    Objective objective;
    double basis_weight;  /* of Σ weight / norm */
    double caution;       /* how strong the pull is; raise it if a step fails */
    double *sample_norms; /* optional, in the operand's scale */

    /* For the side at hand: G gains ridge on its diagonal, and b gains pull·x − shift. */
    Side side;
    double ridge[MAX_RANK], pull[MAX_RANK], shift[MAX_RANK];
} Penalty;

/* The squared norm is that of A. */
Penalty *penalty_create(Runtime *runtime, const Objective *objective, double squared_norm,
                        int32_t n_features, int rank);
void penalty_release(Runtime *runtime, Penalty *penalty);

/*
 * These two set the terms for an update of W or of H. The Gram matrices are by Side, and usage is
 * each component's Σ ‖sample‖·score.
 */
void penalty_for_basis(Runtime *runtime, Penalty *penalty, const Factor *basis,
                       const Factor *const grams[2], const double *usage);
void penalty_for_scores(Penalty *penalty, const Factor *basis_gram);

/* Adds the ridge, if there is a penalty, and takes the reciprocals of the diagonal above least. */
void prepare_diagonal(const Penalty *penalty, const Factor *gram, const Factor *reciprocals,
                      double least);

/* Adds pull·x − shift to the products of some rows of a factor. Tasks may call it. */
void penalty_apply(const Penalty *penalty, const Factor *factor, int32_t first, int count,
                   void *products);

/* Returns the value of the L1 penalty on the basis, which the sweeps do not measure. */
double penalty_on_basis(Runtime *runtime, const Penalty *penalty, const Factor *basis,
                        const Factor *gram);
