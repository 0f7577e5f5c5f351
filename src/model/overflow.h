/* Scores overflow if a sample is vastly larger than a given basis. These make that an error. */
#pragma once

#include "core/fit/scorer.h"

void require_finite_scores(const double *scores, int64 count);
Scores score_finitely(Runtime *runtime, const Scorer *scorer, ProjectionRequest request);
