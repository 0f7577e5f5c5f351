#include "postgres.h"

#include "core/data/ranking.h"
#include "model/waiting.h"
#include "util/name_index.h"

void waiting_sort(Runtime *runtime, Waiting *waiting)
{
    Ranking order = ranking_create(runtime, waiting->count);
    Waiting sorted = {0, waiting->hashes, ALLOCATE(runtime, double, waiting->count)};

    for (int32 i = 0; i < waiting->count; i++) {
        ranking_offer(&order, -(double)waiting->hashes[i], i);
        runtime->poll(runtime);
    }
    ranking_sort(&order);
    for (const Ranked *each = order.items; each < order.items + order.count; each++) {
        sorted.count += each == order.items || each->value != each[-1].value;
        sorted.hashes[sorted.count - 1] = (int32)-each->value;
        sorted.sample_counts[sorted.count - 1] =
            Max(sorted.sample_counts[sorted.count - 1], waiting->sample_counts[each->index]);
    }
    RELEASE(runtime, order.items);
    RELEASE(runtime, waiting->sample_counts);
    *waiting = sorted;
}

static int compare_hashes(const void *a, const void *b)
{
    return (*(const int32 *)a > *(const int32 *)b) - (*(const int32 *)a < *(const int32 *)b);
}

int32 waiting_find(const Waiting *waiting, const char *name)
{
    const int32 *found = waiting->count == 0
                             ? NULL
                             : bsearch(&(int32){waiting_hash(name)}, waiting->hashes,
                                       waiting->count, sizeof(int32), compare_hashes);

    return found ? (int32)(found - waiting->hashes) : NOT_FOUND;
}

void codec_waiting(Codec *codec, Waiting *waiting)
{
    codec_int32(codec, &waiting->count);
    codec_int32s(codec, &waiting->hashes, waiting->count);
    codec_amounts(codec, &waiting->sample_counts, waiting->count);
    for (int32 i = 1; i < waiting->count; i++)
        require_intact(codec, waiting->hashes[i - 1] < waiting->hashes[i],
                       "Its waiting features are out of order.");
}

void read_waiting_names(Codec *codec, Waiting *waiting)
{
    Strings names = {0};

    codec_string_list(codec, &names);
    *waiting = (Waiting){names.count, ALLOCATE(codec->runtime, int32, names.count)};
    codec_amounts(codec, &waiting->sample_counts, names.count);
    for (int32 i = 0; i < names.count; i++)
        waiting->hashes[i] = waiting_hash(names.items[i]);
    waiting_sort(codec->runtime, waiting);
}
