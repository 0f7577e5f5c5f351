/* A whole fit of the method mixture: start from a factorization or an earlier mixture, and mix. */
#pragma once

#include "core/fit/fit.h"
#include "core/methods/mixture.h"

/*
 * The settings' tolerance and iterations are the mixture's, and their method makes its start. If
 * the earlier basis is a mixture's, the masses say what its components of unit norm weigh.
 */
Fit fit_mixture(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                const SolveSettings *settings, const double *masses);

/* Measures a mixture that has been solved for. */
Fit fit_of_mixed(Runtime *runtime, const Matrix *matrix, Mixed mixed);
