/* A whole fit of the method mixture: start from a factorization or an earlier mixture, and mix. */
#pragma once

#include "core/families/mixture/mixing.h"
#include "core/fit/fit.h"

/*
 * The settings' tolerance and iterations are the mixture's, and their method makes its start. If
 * the earlier basis is a mixture's, the masses say what its components of unit norm weigh.
 */
Fit fit_mixture(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                const SolveSettings *settings, const double *masses);

/* Whether an earlier mixture, with these masses or NULL, can be the start by itself. */
bool has_all_components(const double *masses, int rank);
Basis mixture_of_earlier(Runtime *runtime, const Factor *earlier, const double *masses,
                         Decision decision);

/* A start from a factorization: the memberships go by the squares of the strengths. In place. */
void members_of_strengths(Runtime *runtime, const Factor *strengths);

/* Measures a mixture that has been solved for. */
Fit fit_of_mixed(Runtime *runtime, const Matrix *matrix, Mixed mixed);
