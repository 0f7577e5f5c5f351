#include "postgres.h"

#include "input/joining.h"
#include "util/name_index.h"

static const char **enlarged(Runtime *runtime, const char **strings, int32 count, int32 room)
{
    const char **copy = ALLOCATE(runtime, const char *, room);

    return strings ? memcpy(copy, strings, sizeof(char *) * count) : copy;
}

void dataset_make_room(Runtime *runtime, Dataset *dataset, int32 count, int32 room)
{
    dataset->feature_names = enlarged(runtime, dataset->feature_names, count, room);
    if (dataset->displays)
        dataset->displays = enlarged(runtime, dataset->displays, count, room);
}

int32 *dataset_join_features(Runtime *runtime, Dataset *dataset, const char **names,
                             const char **displays, int32 count)
{
    int32 n_own = dataset->matrix.n_features, *numbers = ALLOCATE(runtime, int32, count);
    NameIndex own = name_index_create(runtime, dataset->feature_names, n_own);

    Assert(dataset->state == DATASET_TIDY && !dataset->matrix.dense);
    if ((int64)n_own + count > MAX_INTERNED_KEYS)
        refuse_many_keys();
    for (int32 first = 0; first < count; first += TASK_WORK) {
        name_index_find_all(&own, names + first, Min(TASK_WORK, count - first), numbers + first);
        runtime->poll(runtime);
    }
    RELEASE(runtime, own.slots);
    dataset_make_room(runtime, dataset, n_own, n_own + count);
    for (int32 i = 0; i < count; i++) {
        if (numbers[i] == NOT_FOUND)
            dataset->feature_names[numbers[i] = dataset->matrix.n_features++] = names[i];
        if (displays && dataset->displays)
            dataset->displays[numbers[i]] = displays[i];
    }
    return numbers;
}
