/*
 * Counts names in bounded memory, after Misra and Gries. With too many, it takes the count of the
 * first that has no place off all others, and forgets the rest. So counts fall short by at most
 * their total over the capacity, a name that is commoner than that stays, and counters merge.
 */
#ifndef NNMF_COUNTER_H
#define NNMF_COUNTER_H

#include "util/interner.h"

typedef struct Counted {
    int32 count;
    const char **names; /* distinct */
    int64 *counts;
} Counted;

typedef struct Counter {
    Runtime *runtime;
    int32 capacity;
    Dictionary *names;
    int64 *counts;
    int64_t room;
} Counter;

Counter counter_create(Runtime *runtime, int32 capacity);
void counter_add(Counter *counter, const Counted *counted);

/* At most the capacity. It points into the counter. */
Counted counter_list(Counter *counter);

#endif
