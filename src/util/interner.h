/* Numbers byte strings 0, 1, 2, … in the order of their first appearance. */
#pragma once

#include "util/name_index.h"
#include "util/span.h"

/* Keeps counts and positions well inside 32 bits. */
#define MAX_INTERNED_KEYS 1000000000

void refuse_many_keys(void);

typedef struct Interner Interner;

Interner *interner_create(Runtime *runtime, int32 expected);
void interner_release(Interner *interner);

int32 interner_add(Interner *interner, const char *bytes, int32 length);

static inline int32 interner_add_string(Interner *interner, const char *string)
{
    return interner_add(interner, string, (int32)strlen(string));
}

/* Only reads, so tasks may call it. */
int32 interner_find(const Interner *interner, const char *bytes, int32 length);

static inline int32 interner_find_string(const Interner *interner, const char *string)
{
    return interner_find(interner, string, (int32)strlen(string));
}

/* Starts to fetch the memory that a lookup of this key will need. */
void interner_prefetch(const Interner *interner, const char *bytes, int32 length);

/* These lookups wait for memory together. */
void interner_find_all(const Interner *interner, const Span *spans, int32 count, int32 *numbers);

int32 interner_count(const Interner *interner);

/* The interner's own copy, followed by a zero byte. */
const char *interner_key(const Interner *interner, int32 number);
int32 interner_key_length(const Interner *interner, int32 number);
