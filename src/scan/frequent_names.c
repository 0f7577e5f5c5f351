#include "postgres.h"

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "scan/frequent_names.h"
#include "util/arena.h"

Counter counter_create(Runtime *runtime, int32 capacity)
{
    return (Counter){runtime, capacity, dictionary_create(runtime, 0), ALLOCATE(runtime, int64, 1),
                     1};
}

static void add_one(Counter *counter, const char *name, int64 count)
{
    int32 number = dictionary_add_string(counter->names, name);

    RESERVE(counter->runtime, counter->counts, counter->room, (int64)number + 1);
    counter->counts[number] += count;
    CHECK_FOR_INTERRUPTS();
}

/* Names whose count falls to zero keep their place, or equally rare ones would all go. */
static void shrink(Counter *counter)
{
    Runtime *runtime = counter->runtime;
    Counter kept = counter_create(runtime, counter->capacity);
    Ranking commonest = ranking_create(runtime, (int64)counter->capacity + 1);

    for (int32 i = 0; i < dictionary_count(counter->names); i++) {
        ranking_offer(&commonest, (double)counter->counts[i], i);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 place = 1; place < commonest.count; place++) {
        int32 i = commonest.items[place].index;

        add_one(&kept, dictionary_key(counter->names, i),
                counter->counts[i] - counter->counts[commonest.items[0].index]);
    }
    RELEASE(runtime, commonest.items);
    RELEASE(runtime, counter->counts);
    dictionary_release(counter->names);
    *counter = kept;
}

void counter_add(Counter *counter, const Counted *counted)
{
    for (int32 i = 0; i < counted->count; i++)
        add_one(counter, counted->names[i], counted->counts[i]);
    /* Some slack, so that not every addition pays for shrinking. */
    if (dictionary_count(counter->names) - counter->capacity > counter->capacity / 4)
        shrink(counter);
}

Counted counter_list(Counter *counter)
{
    if (dictionary_count(counter->names) > counter->capacity)
        shrink(counter);

    int32 count = dictionary_count(counter->names);
    Counted list = {count, ALLOCATE(counter->runtime, const char *, count), counter->counts};

    for (int32 i = 0; i < count; i++)
        list.names[i] = dictionary_key(counter->names, i);
    return list;
}
