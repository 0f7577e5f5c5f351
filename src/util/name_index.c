#include "postgres.h"

#include "common/hashfn.h"
#include "port/pg_bitutils.h"

#include "util/name_index.h"

#define LOOKUPS_AT_ONCE 32

static uint32 hash_name(const char *name)
{
    return hash_bytes((const unsigned char *)name, (int)strlen(name));
}

/* Returns the first slot from this one on that is empty, or has the same bits of the hash. */
static uint32 *likely_slot(const NameIndex *index, uint32 slot, uint32 hash)
{
    while (index->slots[slot &= index->mask] > 0 && (index->slots[slot] ^ hash) & ~index->mask)
        slot++;
    return &index->slots[slot];
}

static int32 position_in(const NameIndex *index, const uint32 *slot)
{
    return (int32)(*slot & index->mask) - 1;
}

/* Returns the name's slot, or the empty one where it would go. */
static uint32 *slot_of(const NameIndex *index, uint32 hash, const char *name)
{
    uint32 *slot = likely_slot(index, hash, hash);

    while (*slot > 0 && strcmp(index->names[position_in(index, slot)], name) != 0)
        slot = likely_slot(index, slot - index->slots + 1, hash);
    return slot;
}

static void prefetch_slots(const NameIndex *index, const char *const *names, int count,
                           uint32 *hashes)
{
    for (int i = 0; i < count; i++)
        __builtin_prefetch(&index->slots[(hashes[i] = hash_name(names[i])) & index->mask]);
}

NameIndex name_index_create(Runtime *runtime, const char *const *names, int32 count)
{
    uint64 size = pg_nextpower2_64(2 * (uint64)count + 1);
    NameIndex index = {names, .mask = (uint32)(size - 1), .slots = ALLOCATE(runtime, uint32, size)};
    uint32 hashes[LOOKUPS_AT_ONCE];

    for (int32 first = 0; first < count; first += LOOKUPS_AT_ONCE) {
        int group = Min(LOOKUPS_AT_ONCE, count - first);

        prefetch_slots(&index, names + first, group, hashes);
        for (int i = 0; i < group; i++) {
            uint32 *slot = slot_of(&index, hashes[i], names[first + i]);

            index.n_distinct += *slot == 0;
            *slot = *slot == 0 ? (hashes[i] & ~index.mask) | (first + i + 1) : *slot;
        }
        runtime->poll(runtime);
    }
    return index;
}

int32 name_index_find(const NameIndex *index, const char *name)
{
    return position_in(index, slot_of(index, hash_name(name), name));
}

void name_index_prefetch(const NameIndex *index, const char *name)
{
    prefetch_slots(index, &name, 1, &(uint32){0});
}

/* Each step of the way is fetched for all names at once, so that they wait for memory together. */
void name_index_find_all(const NameIndex *index, const char *const *names, int32 count,
                         int32 *positions)
{
    uint32 hashes[LOOKUPS_AT_ONCE];

    for (int32 first = 0; first < count; first += LOOKUPS_AT_ONCE) {
        int group = Min(LOOKUPS_AT_ONCE, count - first);
        int32 *found = positions + first;

        prefetch_slots(index, names + first, group, hashes);
        for (int i = 0; i < group; i++) {
            found[i] = position_in(index, likely_slot(index, hashes[i], hashes[i]));
            __builtin_prefetch(&index->names[Max(0, found[i])]);
        }
        for (int i = 0; i < group; i++)
            if (found[i] != NOT_FOUND)
                __builtin_prefetch(index->names[found[i]]);
        for (int i = 0; i < group; i++)
            if (found[i] != NOT_FOUND)
                found[i] = position_in(index, slot_of(index, hashes[i], names[first + i]));
    }
}
