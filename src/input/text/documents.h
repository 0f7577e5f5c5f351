/* The last steps for a source's documents: from their words to samples and features. */
#pragma once

#include "input/text/batches.h"

/* How many words were dropped, by cause, and how many distinct features as too rare. */
typedef struct DroppedWords {
    int64 numbers, too_long, stop_words, listed, rare;
} DroppedWords;

typedef struct CountedDocuments {
    Sample *samples; /* in the order in which they came */
    int32 n_features;
    const char **names;    /* in order */
    const char **displays; /* each feature's commonest spelling, or NULL where that is its name */
    DroppedWords dropped;
} CountedDocuments;

/*
 * Features that came fewer times than this are left out at once, so that they need no names. This
 * uses the lexicon up.
 */
CountedDocuments documents_with_features(Runtime *runtime, Lexicon *lexicon, Corpus corpus,
                                         int64 fewest);

/* For a lexicon with known features, which can then read more. */
Sample *documents_with_known_features(Runtime *runtime, Lexicon *lexicon, Corpus corpus);
