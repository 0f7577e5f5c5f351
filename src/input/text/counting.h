/* From sequences of words to the counts of their features. */
#pragma once

#include "input/text/batches.h"

/* One thread's memory. All zero is a new counter, and it is all zero again between documents. */
typedef struct Counter {
    int32 *counts;          /* by feature */
    uint64 *marks, *groups; /* a bit for each count that is not zero, and for each 64 of those */
    int64_t counts_room, marks_room, groups_room;
} Counter;

/* Defines the document's new words and pairs first. The entries belong to the runtime. */
Sample count_document(Runtime *runtime, Lexicon *lexicon, Counter *counter, Sequence sequence);

/*
 * Gives a sample for each sequence, on all threads. The lexicon's words and pairs must have
 * features below this number, or NOT_FOUND.
 */
Sample *count_corpus(Runtime *runtime, const Lexicon *lexicon, const Corpus *corpus,
                     int32 n_features);
