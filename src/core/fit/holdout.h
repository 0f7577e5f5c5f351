/* Judging a rank by entries that the fit has not seen. */
#pragma once

#include "core/families/factors/solve.h"

/* Apart from the streams that fits and folds draw from. */
#define HOLDOUT_STREAM 2

/* Features and samples are dealt into groups, and an entry is held out if they share one. */
typedef struct Holdout {
    const Matrix *whole;
    Matrix training;
    MatrixSummary summary; /* of training */
    uint8_t *groups[2];    /* by Side */
    double held_norm;
    Random random; /* picks the entries, where there are no groups */
} Holdout;

/* A holdout lasts as long as the runtime. It is of no use if held_norm or the summary's norm is 0.
 */
Holdout holdout_create(Runtime *runtime, const Matrix *matrix, uint64_t seed);

typedef struct RankTrial {
    double error;     /* on the held-out entries, over their norm, of the start that fits the others
                         best */
    double stability; /* the mean matched cosine between the bases from random starts */
    bool reached_limit;
} RankTrial;

RankTrial holdout_try(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings);

/* One fit of a trial. */
typedef struct Attempt {
    Factor basis; /* for the caller to release */
    double misfit, error;
    bool reached_limit;
} Attempt;

RankTrial holdout_try_by(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings,
                         Attempt (*attempt)(Runtime *, const Holdout *, const SolveSettings *));

/* Of trials by ascending rank, the first that is about as good as the best. */
int best_trial(const Holdout *holdout, const RankTrial *trials, int count);
