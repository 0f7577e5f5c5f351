/*
 * Counts names in bounded memory, after Misra and Gries. With too many, it takes the count of the
 * first that has no place off all others, and forgets the rest. So counts fall short by at most
 * their total over the capacity, a name that is commoner than that stays, and counters merge.
 */
#pragma once

#include "util/interner.h"

/* Exact in a double, and a sum of two cannot overflow. */
#define MAX_COUNT (INT64CONST(1) << 53)

typedef struct NameCounts {
    int32 count;
    const char **names; /* distinct */
    int64 *counts;
} NameCounts;

typedef struct FrequentNames {
    Runtime *runtime;
    int32 capacity;
    Interner *names;
    int64 *counts;
    int64_t room;
} FrequentNames;

FrequentNames frequent_names_create(Runtime *runtime, int32 capacity);
void frequent_names_add(FrequentNames *counter, const NameCounts *counted);

/* At most the capacity. It points into the counter. */
NameCounts frequent_names_list(FrequentNames *counter);
