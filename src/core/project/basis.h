/*
 * W as a model holds it. A weight is a value of at most 1 times its component's scale, a power of
 * two, so that products neither overflow nor vanish whatever the weights are.
 */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"

typedef struct Basis {
    Factor values; /* in double precision */
    double *scales;
    Precision stored; /* every value is exact in this precision */

} Basis;

static inline double basis_weight(const Basis *basis, int32_t feature, int component)
{
    return ((const double *)factor_row(&basis->values, feature))[component] *
           basis->scales[component];
}

/*
 * Copies a solver's W with unit columns, in single precision and with negligible weights at zero.
 */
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

/*
 * Reorders one number for each component as basis_reorder would. An empty component gets of_empty.
 */
void reorder_values(double *values, const int *order, int rank, double of_empty);

/* Copies a component exactly. Both bases must have the same features. */
void basis_copy_component(Runtime *runtime, Basis *target, int to, const Basis *source, int from);
