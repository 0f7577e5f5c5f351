/* Least squares, non-negative or not, for many right-hand sides that share one matrix B. */
#pragma once

#include "core/linalg/ldl.h"

/* What all right-hand sides share. Tasks only read it. */
typedef struct NormalEquations {
    const Factor *gram; /* BᵀB */
    double *norms;      /* of B's columns */
    Ldl whole;
} NormalEquations;

NormalEquations normal_equations_create(Runtime *runtime, int rank);
void normal_equations_release(Runtime *runtime, NormalEquations *equations);
/* Factors a Gram matrix, which must stay as it is while the equations are in use. */
void normal_equations_set(const Runtime *runtime, NormalEquations *equations, const Factor *gram);

typedef enum NnlsMode {
    UNCONSTRAINED,
    NON_NEGATIVE,
    NON_NEGATIVE_FROM_GUESS /* starts from the entries of x that are positive */
} NnlsMode;

/* One worker's memory. */
typedef struct NnlsWorkspace NnlsWorkspace;

NnlsWorkspace *nnls_workspace_create(Runtime *runtime, int rank, int batch);
void nnls_workspace_release(Runtime *runtime, NnlsWorkspace *workspace);

/*
 * For each row Bᵀa of products, sets that row of x to minimise ‖Bx − a‖. Rows have the Gram
 * matrix's stride, and no row affects another. For tasks: it gives up if they are cancelled.
 */
void nnls_solve(const Runtime *runtime, const NormalEquations *equations, NnlsWorkspace *workspace,
                NnlsMode mode, int count, const double *products, double *x);
