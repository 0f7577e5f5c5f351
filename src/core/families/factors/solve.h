/* From a matrix to factors: descents, genetic searches and restarts. */
#pragma once

#include "core/solve/settings.h"

/* The best of the runs. The matrix must have a non-zero entry. */
Run solve(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
          const SolveSettings *settings);
