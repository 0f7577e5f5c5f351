/* A whole fit: solve, round W as it will be stored, and measure exactly those factors. */
#pragma once

#include "core/families/factors/solve.h"
#include "core/project/basis.h"
#include "core/project/projector.h"

typedef struct Fit {
    Basis basis;    /* by falling share; a component that no sample uses is zero */
    double *shares; /* each component's part of all strength */
    double error;   /* ‖A − WH‖ for the exact projections H; NaN if W does not reconstruct */
    double objective; /* what the fit minimised, for the same H */
    int iterations;
    double *objectives;
    bool converged, reached_limit;
} Fit;

Fit fit_matrix(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
               const SolveSettings *settings);

/* Measures a basis that is already known, and keeps its order. That counts as one iteration. */
Fit fit_scores_only(Runtime *runtime, const Matrix *matrix, Basis basis);

/* Starts such a fit, and leaves its error and shares for the caller to measure. */
Fit fit_of_known_basis(Runtime *runtime, Basis basis);

/* Sets the shares from the samples' scores. */
void fit_measure_shares(Runtime *runtime, const Matrix *matrix, const Projector *projector,
                        const Factor *scores, Fit *fit);

/* Sets the shares, the error, and the objective of least squares. */
void fit_measure(Runtime *runtime, const Matrix *matrix, Fit *fit);

/* Solves for the samples divided by the divisors, if any. The history comes back as objectives. */
Run solve_weighted(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                   const double *divisors, const SolveSettings *settings);

/* Sorts the components from the first on by share, and empties the unused. Returns whether any
 * moved. */
bool fit_renumber(Runtime *runtime, Fit *fit, int first);
