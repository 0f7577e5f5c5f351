/* Where a classifier goes wrong: which labels it confuses, and how far its shares can be trusted.
 */
#pragma once

#include "core/fit/voting.h"
#include "score/themes/theme.h"

/* Shares are counted in steps of one over this. */
#define SHARE_STEPS 1000

#define CONFUSION_EXAMPLES 2

typedef struct Confusion {
    int32 actual, predicted; /* in a set of labels, either may be NO_LABEL */
    int64 count;
    Picks examples; /* the most confident */
} Confusion;

typedef struct Mistakes {
    Runtime *runtime;
    int64 answered[SHARE_STEPS + 1], right[SHARE_STEPS + 1]; /* by share, rounded down */
    Interner *pairs;
    Confusion *confusions;
    int64_t room;
} Mistakes;

Mistakes *mistakes_create(Runtime *runtime);

/* The truth is in the same numbers as the prediction. */
void mistakes_add(Mistakes *self, LabelSet truth, const Prediction *prediction,
                  const Dataset *dataset, int32 sample);
