/*
 * The normal equations of some of the variables, factored as L·D·Lᵀ.
 *
 * A variable whose column depends on those before it is left out, and solves to zero. The residual
 * is the same without it, so a singular system needs no other care.
 */
#pragma once

#include "core/kernels/kernels.h"

typedef struct Ldl {
    int count;
    int *members; /* the variables, set by the caller */
    int n_dependent;
    int stride;
    double *triangles; /* L below the diagonal, D·Lᵀ on and above it */
    double *sums;
} Ldl;

Ldl ldl_create(Runtime *runtime, int rank);
void ldl_release(Runtime *runtime, Ldl *ldl);
/* Factors the members' rows and columns of the Gram matrix. Tasks may call it. */
void ldl_factor(Ldl *ldl, const Kernels *kernels, const Factor *gram);

/* Takes the products of all variables, and gives x for the members alone, in their order. */
void ldl_solve(const Ldl *ldl, const double *products, double *x);
