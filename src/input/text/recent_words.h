/*
 * A thread's own table of the words that it has seen last. It stays in the processor's cache and
 * needs no branch, so the common words are found several times faster than in the lexicon.
 */
#pragma once

#include "input/text/splitter.h"
#include "util/interner.h"

typedef struct RecentWords {
    struct RecentWord *slots;
    uint32 mask;
} RecentWords;

RecentWords recent_words_create(Runtime *runtime, int64 text_bytes);

/* Gives each word's number in the spellings, or NOT_FOUND. The empty word's must be 0. */
void recent_words_find(RecentWords recent, const Interner *spellings, const Span *words, int count,
                       int32 *numbers);
