/* A pair is two words that are neighbours, once the words that have no features are gone. */
#pragma once

#include "input/text/batches.h"

/* Walks through a sequence. All zero but the words is its start. */
typedef struct Neighbors {
    const int32 *words;
    int32 next;
    int32 first, second;
} Neighbors;

static inline bool next_neighbors(const Lexicon *lexicon, Neighbors *self, int32 end)
{
    while (self->next < end) {
        int32 word = self->words[self->next++];

        if (word != BREAK_WORD && lexicon->words[word].n_stems == 0)
            continue;
        self->first = self->second;
        self->second = word;
        if (self->first != BREAK_WORD && word != BREAK_WORD)
            return true;
    }
    return false;
}

/* How often a feature came, and its commonest spelling. A single word has BREAK_WORD second. */
typedef struct Usage {
    int64 total, count;
    int32 words[2];
} Usage;

/* Adds some occurrences of one spelling. */
void usage_add(const Lexicon *lexicon, Usage *usage, Usage spelling);

/* Calls back once for each pair of stems in the corpus. */
typedef void (*PairHandler)(void *argument, Usage pair);
void find_pairs(Runtime *runtime, const Lexicon *lexicon, const Corpus *corpus, PairHandler handler,
                void *argument);
