/*
 * Counts a source's documents on all threads, a batch at a time. The threads count the words that
 * the lexicon knows, and leave the few others to the backend, which alone may ask a dictionary.
 */
#pragma once

#include "input/text/lexicon.h"
#include "util/arena.h"

typedef struct Batches Batches;

/* Gets each document's counts, as from lexicon_count, some time after it was added. */
typedef void (*CountsHandler)(void *argument, int32 document, Sample counts);

/* The lexicon must not count pairs, which depend on the order of the words. */
Batches *batches_create(Runtime *runtime, Lexicon *lexicon, CountsHandler handler, void *argument);

/* False if the document is too long for a batch. */
bool batches_add(Batches *batches, int32 document, text *const *columns, int n_columns);

/* Counts what is left, and frees the batches. */
void batches_finish(Batches *batches);
