/* Solving for factors of which some are fixed or seeded. */
#pragma once

#include "core/solve/settings.h"

/* Does what solve does, and obeys the settings' steering. Fixed components are the earlier ones. */
Run solve_steered(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                  const SolveSettings *settings);
