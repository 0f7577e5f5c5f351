/* Numbers byte strings 0, 1, 2, … in the order of their first appearance. */
#pragma once

#include "util/name_index.h"
#include "util/span.h"

/* Keeps counts and positions well inside 32 bits. */
#define MAX_INTERNED_KEYS 1000000000

/* Raises the error for a source with more than MAX_INTERNED_KEYS samples or features. */
void refuse_many_keys(void);

typedef struct Interner Interner;

Interner *interner_create(Runtime *runtime, int32 expected);
void interner_release(Interner *interner);

/* Returns the string's number. A new string is copied, and gets the next one. */
int32 interner_add(Interner *interner, const char *bytes, int32 length);

static inline int32 interner_add_string(Interner *interner, const char *string)
{
    return interner_add(interner, string, (int32)strlen(string));
}

/* Returns the string's number, or NOT_FOUND. It only reads, so tasks may call it. */
int32 interner_find(const Interner *interner, const char *bytes, int32 length);

static inline int32 interner_find_string(const Interner *interner, const char *string)
{
    return interner_find(interner, string, (int32)strlen(string));
}

/* Starts to fetch the memory that a lookup of this key will need. */
void interner_prefetch(const Interner *interner, const char *bytes, int32 length);

/* Looks up many strings faster than one by one, because their cache misses overlap. */
void interner_find_all(const Interner *interner, const Span *spans, int32 count, int32 *numbers);

/* The same, but it adds the keys that are new. */
void interner_add_all(Interner *interner, const Span *spans, int32 count, int32 *numbers);

int32 interner_count(const Interner *interner);

/* Returns the interner's own copy of a string, which is followed by a zero byte. */
const char *interner_key(const Interner *interner, int32 number);
int32 interner_key_length(const Interner *interner, int32 number);
