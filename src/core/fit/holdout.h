/* Judging a rank by entries that the fit has not seen. Each family holds out in its own way. */
#pragma once

#include "core/fit/family.h"

/* Holdouts draw from a stream of their own, apart from those of fits and folds. */
#define HOLDOUT_STREAM 2

/* A holdout lasts as long as the runtime. It is of no use if either of its norms is 0. */
struct Holdout {
    Matrix whole, training;
    MatrixSummary summary; /* of the training entries */
    double held_norm;
    const char *baseline; /* the guess that has an error of 1, in words */
    const char *advice;   /* for when no rank does better than that */
    void *state;          /* how the family tells which entries are held out */
};

typedef struct RankTrial {
    double error;     /* on the held-out entries, of the start that fits the others best */
    double stability; /* the mean matched cosine between the bases from random starts */
    bool reached_limit;
} RankTrial;

/* Scales the samples that are larger than the median down to it, so that no few decide the rank. */
void level_samples(Runtime *runtime, const Matrix *matrix);

RankTrial holdout_try(Runtime *runtime, const Family *family, const Holdout *holdout,
                      const SolveSettings *settings);

/* Of trials by ascending rank, the first that is about as good as the best. */
int best_trial(const Holdout *holdout, const RankTrial *trials, int count);
