#include "postgres.h"

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "scan/frequent_names.h"
#include "util/arena.h"

FrequentNames frequent_names_create(Runtime *runtime, int32 capacity)
{
    return (FrequentNames){.runtime = runtime,
                           .capacity = capacity,
                           .names = interner_create(runtime, 0),
                           .counts = ALLOCATE(runtime, int64, 1),
                           .room = 1};
}

static void add_one(FrequentNames *counter, const char *name, int64 count)
{
    int32 number = interner_add_string(counter->names, name);

    RESERVE(counter->runtime, counter->counts, counter->room, (int64)number + 1);
    counter->counts[number] = Min(MAX_COUNT, counter->counts[number] + count);
    CHECK_FOR_INTERRUPTS();
}

/*
 * Keeps the commonest names. One whose count falls to zero keeps its place, or equally rare ones
 * would all go.
 */
static void shrink(FrequentNames *counter)
{
    Runtime *runtime = counter->runtime;
    FrequentNames kept = frequent_names_create(runtime, counter->capacity);
    Ranking commonest = ranking_create(runtime, (int64)counter->capacity + 1);

    for (int32 i = 0; i < interner_count(counter->names); i++) {
        ranking_offer(&commonest, (double)counter->counts[i], i);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 place = 1; place < commonest.count; place++) {
        int32 i = commonest.items[place].index;

        add_one(&kept, interner_key(counter->names, i),
                counter->counts[i] - counter->counts[commonest.items[0].index]);
    }
    RELEASE(runtime, commonest.items);
    RELEASE(runtime, counter->counts);
    interner_release(counter->names);
    *counter = kept;
}

void frequent_names_add(FrequentNames *counter, const NameCounts *counted)
{
    for (int32 i = 0; i < counted->count; i++)
        add_one(counter, counted->names[i], counted->counts[i]);
    /* Some slack, so that not every addition pays for shrinking. */
    if (interner_count(counter->names) - counter->capacity > counter->capacity / 4)
        shrink(counter);
}

NameCounts frequent_names_list(FrequentNames *counter)
{
    if (interner_count(counter->names) > counter->capacity)
        shrink(counter);

    int32 count = interner_count(counter->names);
    NameCounts list = {count, ALLOCATE(counter->runtime, const char *, count), counter->counts};

    for (int32 i = 0; i < count; i++)
        list.names[i] = interner_key(counter->names, i);
    return list;
}
