/*
 * Ids, labels and features of any type. While a source runs they are numbered by their bytes, which
 * is fast and leaves the query its own settings. Afterwards each distinct one becomes text.
 */
#pragma once

#include "util/interner.h"

typedef struct Keys {
    Runtime *runtime;
    Interner *interner;
    Oid type; /* InvalidOid if the interner is given UTF-8 directly */
    int16 length;
    bool by_value;
    Datum last; /* rows often come grouped */
    int32 last_number;
    int32 *small_numbers; /* of small values, plus 1: a table that stays in cache */
    int64_t n_small;
} Keys;

typedef struct SortedKeys {
    int32 count;
    const char **names; /* UTF-8: integers in numeric order, all else by bytes */
    int32 *positions;   /* in names, by number; values with the same text share one */
} SortedKeys;

Keys *keys_create(Runtime *runtime, Oid type);

void keys_release(Keys *keys);
int32 keys_add_by_hash(Keys *keys, Datum value);

/* Returns the value's number. A new value gets the next one. */
static inline int32 keys_add(Keys *keys, Datum value)
{
    return value < (Datum)keys->n_small && keys->small_numbers[value] > 0
               ? keys->small_numbers[value] - 1
               : keys_add_by_hash(keys, value);
}

/* For messages, in the database's encoding. */
const char *keys_describe(const Keys *keys, int32 number);

/* The result outlives the keys. */
SortedKeys keys_sort(const Keys *keys);

/* Sorts values of this type that have become text already. The positions are by place in names. */
SortedKeys keys_sort_spelled(Runtime *runtime, const char *const *names, int32 count, Oid type);

/* Keys that have become text are ordered by this, and then by their bytes. */
uint64 key_prefix(Oid type, const char *name);
