/*
 * W as a model holds it. A weight is a value of at most 1 times its component's scale, a power of
 * two, so that products neither overflow nor vanish whatever the weights are.
 */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"
#include "core/project/decision.h"

/* What an update needs to know of the samples that a basis was fitted to. All zero is nothing. */
typedef struct Learned {
    double *sizes; /* of centroids and mixtures: the weight of each component's members */
    double *overlaps; /* of a factorization: H·Hᵀ over ‖A‖², rank × rank, for strengths as H */
    double norm;      /* ‖A‖, with the overlaps */
} Learned;

/* Takes a Gram matrix over a divisor. What overflows counts as nothing. */
void learned_set_overlaps(const Learned *learned, const Factor *gram, double divisor);

typedef struct Basis {
    Factor values; /* in double precision */
    double *scales;
    Precision stored; /* every value is exact in this precision */
    Decision decision;
    Learned learned;
} Basis;

static inline double basis_weight(const Basis *basis, int32_t feature, int component)
{
    return ((const double *)factor_row(&basis->values, feature))[component] *
           basis->scales[component];
}

/* A solver's W with unit columns, negligible weights at zero, rounded to single precision. */
Basis basis_from_solver(Runtime *runtime, const Factor *fitted);

/* Takes over a factor in double precision, and keeps its weights exactly. */
Basis basis_from_weights(Runtime *runtime, Factor weights);

/* Rounds the values to single precision. */
void basis_round(Runtime *runtime, Basis *basis);

/* Each sample becomes a component. */
Basis basis_from_samples(Runtime *runtime, const Matrix *matrix);

void basis_release(Runtime *runtime, Basis *basis);

/* Makes component c what component order[c] was, or empty where order[c] is negative. */
void basis_reorder(Runtime *runtime, Basis *basis, const int *order);

/* Copies a component exactly. Both bases must have the same features. */
void basis_copy_component(Runtime *runtime, Basis *target, int to, const Basis *source, int from);
