#include "postgres.h"

#include <math.h>

#include "score/mistakes.h"

Mistakes *mistakes_create(Runtime *runtime)
{
    Mistakes *self = ALLOCATE(runtime, Mistakes, 1);

    self->runtime = runtime;
    self->pairs = interner_create(runtime, 0);
    return self;
}

/* The first label that the other set lacks, or NO_LABEL. */
static int32 first_without(LabelSet set, LabelSet other)
{
    for (int32 i = 0; i < set.count; i++) {
        bool is_shared = false;

        for (int32 k = 0; k < other.count; k++)
            is_shared |= other.members[k] == set.members[i];
        if (!is_shared)
            return set.members[i];
    }
    return NO_LABEL;
}

void mistakes_add(Mistakes *self, LabelSet truth, const Prediction *prediction,
                  const Dataset *dataset, int32 sample)
{
    int32 pair[2] = {first_without(truth, prediction->labels),
                     first_without(prediction->labels, truth)};
    bool is_right = pair[0] == NO_LABEL && pair[1] == NO_LABEL;
    int step = (int)fmin(SHARE_STEPS, fmax(0, prediction->share * SHARE_STEPS + 1e-9));

    if (prediction->abstains)
        return;
    self->answered[step]++;
    self->right[step] += is_right;
    if (is_right)
        return;

    int32 number = interner_add(self->pairs, (char *)pair, sizeof(pair));

    RESERVE(self->runtime, self->confusions, self->room, number + 1);

    Confusion *confusion = &self->confusions[number];

    if (confusion->count++ == 0)
        *confusion =
            (Confusion){pair[0], pair[1], 1, picks_create(self->runtime, CONFUSION_EXAMPLES)};
    picks_offer(self->runtime, &confusion->examples, dataset, sample, prediction->share);
}
