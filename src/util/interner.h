/* Numbers byte strings 0, 1, 2, … in the order of their first appearance. */
#ifndef NNMF_DICTIONARY_H
#define NNMF_DICTIONARY_H

#include "core/runtime.h"

/* Keeps counts and positions well inside 32 bits. */
#define MAX_DICTIONARY_KEYS 1000000000

#define NOT_FOUND (-1)

typedef struct Dictionary Dictionary;

Dictionary *dictionary_create(Runtime *runtime, int32 expected);
Dictionary *dictionary_of(Runtime *runtime, const char *const *strings, int32 count);
void dictionary_release(Dictionary *dictionary);

int32 dictionary_add(Dictionary *dictionary, const char *bytes, int32 length);

static inline int32 dictionary_add_string(Dictionary *dictionary, const char *string)
{
    return dictionary_add(dictionary, string, (int32)strlen(string));
}

/* Only reads, so tasks may call it. */
int32 dictionary_find(const Dictionary *dictionary, const char *bytes, int32 length);

static inline int32 dictionary_find_string(const Dictionary *dictionary, const char *string)
{
    return dictionary_find(dictionary, string, (int32)strlen(string));
}

/* Key i is the text from bounds[2i] to bounds[2i + 1]. The lookups wait for memory together. */
void dictionary_find_all(const Dictionary *dictionary, const char *text, const int32 *bounds,
                         int32 count, int32 *numbers);

int32 dictionary_count(const Dictionary *dictionary);

/* The dictionary's own copy, followed by a zero byte. */
const char *dictionary_key(const Dictionary *dictionary, int32 number);
int32 dictionary_key_length(const Dictionary *dictionary, int32 number);

#endif
