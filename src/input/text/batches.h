/*
 * Turns a source's documents into sequences of words on all threads, a batch at a time. While the
 * other threads split one batch, the backend stems the new words of the one before it, which it
 * alone may do, and reads the rows of the next.
 */
#pragma once

#include "input/text/shelves.h"

typedef struct Batches Batches;

/* The sequences may lack words that have no features. */
typedef struct Corpus {
    Sequence *sequences; /* in the order in which the documents came */
    int32 count;
    int64 *totals;               /* how often each word came, unless the features are known */
    int64 n_numbers, n_too_long; /* that never became words */
    Arena memory;
} Corpus;

Batches *batches_create(Job *job, Lexicon *lexicon, Shelves *shelves);

/* Takes the shelves that are full. Each is a batch. */
void batches_read(Batches *batches);

/* About how many words the corpus will hold for the documents so far. */
int64 batches_count_words(const Batches *batches);

/* The shelves must be closed. Every word of the corpus is defined. */
Corpus batches_finish(Batches *batches);

void corpus_release(Runtime *runtime, Corpus *corpus);
