/* Judging a mixture's rank by how well it foresees entries that the fit has not seen. */
#pragma once

#include "core/fit/holdout.h"

/* The matrix loses a random tenth of its non-zeros. The holdout has no groups. */
Holdout holdout_of_words(Runtime *runtime, const Matrix *matrix, uint64_t seed);

/* The error is the perplexity of the held-out entries, over that under the features' own rates. */
RankTrial holdout_try_mixture(Runtime *runtime, const Holdout *holdout,
                              const SolveSettings *settings);
