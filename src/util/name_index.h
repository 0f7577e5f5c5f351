/*
 * Finds names in a list that is already there, such as the features of a model. An interner would
 * copy every name. For a million pairs of words it takes 95 MB where this takes 8, and five times
 * as long to build. Each session would pay that for each model in its cache.
 */
#pragma once

#include "core/runtime.h"

#define NOT_FOUND (-1)

typedef struct NameIndex {
    const char *const *names;
    int32 n_distinct;
    uint32 mask;
    uint32 *slots; /* 0, or a position in names plus 1, and above the mask the bits of its hash */
} NameIndex;

/* The index borrows the names, so they must outlive it. */
NameIndex name_index_create(Runtime *runtime, const char *const *names, int32 count);

/* Returns the name's first position, or NOT_FOUND. */
int32 name_index_find(const NameIndex *index, const char *name);

/* Starts to fetch the memory that a lookup of this name will need first. */
void name_index_prefetch(const NameIndex *index, const char *name);

/* Looks up many names with their cache misses overlapping. Tasks may call it. */
void name_index_find_all(const NameIndex *index, const char *const *names, int32 count,
                         int32 *positions);
