/*
 * What a fit and a projection minimise, over the known entries. With w the norm of a component:
 *
 *   ½‖A − WH‖² + Σ (l1_scores·‖sample‖·w·score + ½·l2_scores·(w·score)²)
 *              + l1_basis·‖A‖² / (k√m) · Σ weight / w
 *
 * or the generalised Kullback-Leibler divergence of A from WH, which takes no penalties.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum Loss { LOSS_FROBENIUS, LOSS_KL, N_LOSSES } Loss;

/* All zero is plain non-negative least squares. */
typedef struct Objective {
    bool signed_scores;
    int32_t loss; /* Loss */
    double l1_basis, l1_scores, l2_scores;
} Objective;

static inline bool is_penalized(const Objective *objective)
{
    return objective->l1_basis > 0 || objective->l1_scores > 0 || objective->l2_scores > 0;
}

static inline bool is_least_squares(const Objective *objective)
{
    return objective->loss == LOSS_FROBENIUS && !is_penalized(objective);
}
