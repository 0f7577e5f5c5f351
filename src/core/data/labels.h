/* What a classifier is to learn: one label for each sample, or a set of them. */
#pragma once

#include "core/data/matrix.h"
#include "core/runtime.h"
#include <string.h>

typedef struct LabelSet {
    int32_t count;
    int32_t *members; /* ascending, unless they have been renumbered */
} LabelSet;

/* A class is a label, or a set of labels that some sample has. */
typedef struct Targets {
    int32_t n_labels, n_classes;
    int32_t *classes;     /* by sample, or NO_LABEL */
    const LabelSet *sets; /* by class; NULL if each class is the label of its number */
} Targets;

/* Returns a sample's labels as a set, even if it has just one. Its class must not be NO_LABEL. */
static inline LabelSet target_labels(const Targets *targets, int32_t sample)
{
    int32_t *own = &targets->classes[sample];

    return targets->sets ? targets->sets[*own] : (LabelSet){1, own};
}

static inline bool label_set_has(LabelSet set, int32_t label)
{
    for (int32_t i = 0; i < set.count; i++)
        if (set.members[i] == label)
            return true;
    return false;
}

static inline bool label_sets_equal(LabelSet a, LabelSet b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.members, b.members, sizeof(int32_t) * a.count) == 0);
}

/* A copy in which each label has a new number, out of so many. One that gets NO_LABEL is left out.
 */
Targets targets_renumbered(Runtime *runtime, Targets targets, int32_t n_samples,
                           const int32_t *numbers, int32_t n_labels);
