#include "core/data/labels.h"

#include "core/data/matrix.h"

static const LabelSet *sets_renumbered(Runtime *runtime, const Targets *targets,
                                       const int32_t *numbers)
{
    LabelSet *sets = ALLOCATE(runtime, LabelSet, targets->n_classes);
    int64_t n_members = 0;

    for (int32_t number = 0; number < targets->n_classes; number++)
        n_members += targets->sets[number].count;

    int32_t *members = ALLOCATE(runtime, int32_t, n_members);

    for (int32_t number = 0; number < targets->n_classes; members += sets[number++].count) {
        const LabelSet old = targets->sets[number];

        sets[number].members = members;
        for (int32_t i = 0; i < old.count; i++)
            if (numbers[old.members[i]] != NO_LABEL)
                members[sets[number].count++] = numbers[old.members[i]];
        runtime->poll(runtime);
    }
    return sets;
}

Targets targets_renumbered(Runtime *runtime, Targets targets, int32_t n_samples,
                           const int32_t *numbers, int32_t n_labels)
{
    Targets copy = {n_labels, targets.sets ? targets.n_classes : n_labels,
                    ALLOCATE(runtime, int32_t, n_samples),
                    targets.sets ? sets_renumbered(runtime, &targets, numbers) : NULL};

    for (int32_t j = 0; j < n_samples; j++) {
        int32_t own = targets.classes ? targets.classes[j] : NO_LABEL;

        copy.classes[j] = targets.sets || own == NO_LABEL ? own : numbers[own];
    }
    return copy;
}
