/* Factorizations: W and H that together come near the samples. Scores are exact projections. */
#pragma once

#include "core/fit/fit.h"
#include "core/fit/stream.h"
#include "core/solve/descent.h"

extern const Family factors_family;
/* Scans, updates and edits take the steps of hals, so only this table has them. */
extern const Family hals_family;
/* This table takes the samples as the basis, and fits nothing. */
extern const Family given_basis_family;

/* The state, which stands in for the samples in an update. Only plain least squares has one. */
typedef struct Overlaps {
    double *values; /* H·Hᵀ over ‖A‖², rank × rank, with strengths as H */
    double norm;    /* ‖A‖ */
} Overlaps;

Overlaps *overlaps_create(Runtime *runtime, int rank, double norm);
/* Takes a Gram matrix over a divisor. What overflows counts as nothing. */
void overlaps_set(const Overlaps *overlaps, const Factor *gram, double divisor);

/* Solves for the samples divided by the divisors, if any. The history comes back as objectives. */
Run solve_weighted(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                   const double *divisors, const SolveSettings *settings);

/* Takes over a start from basis_from_solver. An iteration is a pass. */
Fit factors_descend_by_scan(Runtime *runtime, Stream *stream, Basis start,
                            const SolveSettings *settings);
/* Sets the shares and the error from a pass. The objective is in the unit of the sums. */
void factors_record_pass(Fit *fit, const Sums *sums, const Summing *summing, double objective);

/* The entries of the table, which family.h describes. */
Fit factors_fit(Runtime *runtime, const Fitting *fitting);
Fit factors_fit_by_scan(Runtime *runtime, Stream *stream, const Fitting *fitting);
Fit factors_update(Runtime *runtime, const Updating *updating);
void factors_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Scores *scores,
                 const Summing *summing);
int factors_find_rank(Runtime *runtime, const Fitting *fitting);
Holdout factors_hold_out(Runtime *runtime, const Matrix *matrix, const SolveSettings *settings);
Attempt factors_attempt(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings);
Basis factors_merge(Runtime *runtime, const Learned *learned, const bool *chosen,
                    const double *shares, double *worth);
void overlaps_pass_on(Runtime *runtime, const void *old_state, const Factor *heirs,
                      Learned *edited);
void overlaps_reorder(void *state, const int *order, int rank);
bool overlaps_are_in_range(const void *state, int rank);
Projection factors_score(Runtime *runtime, const Scorer *scorer, ProjectionRequest request);
void factors_strengths(const Scorer *scorer, const double *scores, double *strengths);
void factors_explain(Runtime *runtime, Learned *rows, const double *scores);

/* The entries of any family whose scores are projections. */
#define SCORED_BY_PROJECTION                                                                       \
    .reconstructs = true, .score = factors_score, .strengths = factors_strengths,                  \
    .explain = factors_explain
