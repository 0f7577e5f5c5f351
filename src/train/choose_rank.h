/* Fits several ranks to nine tenths of the entries, and judges them by the rest. */
#pragma once

#include "core/fit/holdout.h"
#include "train/arguments.h"

/* The values ascend, and do not repeat. */
typedef struct Ranks {
    int count;
    int values[MAX_RANK];
} Ranks;

/* Fills in a trial for each rank, and returns the place of the best, or NOT_FOUND if none is of
 * use. */
int choose_rank(const Source *source, FitArguments arguments, const Ranks *ranks,
                RankTrial *trials);
