#include "postgres.h"

#include "common/hashfn.h"
#include "port/pg_bitutils.h"

#include "util/name_index.h"

static int32 *slot_of(const NameIndex *index, const char *name)
{
    uint32 slot = hash_bytes((const unsigned char *)name, (int)strlen(name)) & index->mask;

    while (index->slots[slot] > 0 && strcmp(index->names[index->slots[slot] - 1], name) != 0)
        slot = (slot + 1) & index->mask;
    return &index->slots[slot];
}

NameIndex name_index_create(Runtime *runtime, const char *const *names, int32 count)
{
    uint64 size = pg_nextpower2_64(2 * (uint64)count + 1);
    NameIndex index = {names, .mask = (uint32)(size - 1), .slots = ALLOCATE(runtime, int32, size)};

    for (int32 i = 0; i < count; i++) {
        int32 *slot = slot_of(&index, names[i]);

        index.n_distinct += *slot == 0;
        *slot = *slot == 0 ? i + 1 : *slot;
        runtime->poll(runtime);
    }
    return index;
}

int32 name_index_find(const NameIndex *index, const char *name)
{
    return *slot_of(index, name) - 1;
}
