/* Finds names in a list that is already there, with a few bytes for each and no copy. */
#pragma once

#include "core/runtime.h"

#define NOT_FOUND (-1)

typedef struct NameIndex {
    const char *const *names;
    int32 n_distinct;
    uint32 mask;
    uint32 *slots; /* 0, or a position in names plus 1, and above the mask the bits of its hash */
} NameIndex;

NameIndex name_index_create(Runtime *runtime, const char *const *names, int32 count);

/* Returns the name's first position, or NOT_FOUND. */
int32 name_index_find(const NameIndex *index, const char *name);

/* These lookups wait for memory together. For tasks too. */
void name_index_find_all(const NameIndex *index, const char *const *names, int32 count,
                         int32 *positions);
