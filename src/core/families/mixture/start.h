/* Memberships for a mixture to start from. They come from a rough factorization. */
#pragma once

#include "core/families/mixture/mixture.h"

/* A fit has spare components only as far as each can have so many samples. */
#define SAMPLES_PER_SPARE 6

/* How many components a fit of this rank begins with, if it may have so many. */
int rank_with_spares(int rank, int64_t most);

/* Turns a factorization's strengths into memberships, which go by their squares. In place. */
void members_of_strengths(Runtime *runtime, const Factor *strengths);

/* Memberships in as many components as the settings say. Earlier components stay as they are. */
Factor rough_members(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                     SolveSettings settings);

/* The same, by way of more components that are then merged. */
Factor start_from_spares(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                         SolveSettings settings);

/* Whether enough of the free components with these sizes are next to empty for that to matter. */
bool has_many_dead(const double *sizes, const SolveSettings *settings);

/* Gives each such component a part of the largest free one's members. */
void revive_by_splitting(Runtime *runtime, const Matrix *matrix, SolveSettings settings,
                         const Factor *members);
