/* Between the options and the solver: its settings, and what it cannot be asked. */
#ifndef NNMF_API_SOLVING_H
#define NNMF_API_SOLVING_H

#include "core/fit/solve.h"
#include "train/options/options.h"

void check_rank_limit(int64 rank);
void check_rank(int64 n_samples, int32 n_features, int rank);

/* These refuse a matrix of zeros. */
void require_nonzeros(int64 n_nonzeros);
MatrixSummary summarize_nonzero(Runtime *runtime, const Matrix *matrix);

/* The earlier basis may be NULL. */
SolveSettings solve_settings(const Options *options, int rank, const Factor *earlier);
void warn_of_iteration_limit(const Options *options);

#endif
