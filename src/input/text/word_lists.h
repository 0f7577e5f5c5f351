/* The options stop_words and keep_words, by the stems of their words. */
#pragma once

#include "util/interner.h"

enum {
    LIST_DROPS = 1,
    LIST_DROPS_LEXEME = 2, /* for a tsvector that is not stemmed */
    LIST_KEEPS = 4,
    LIST_SKIPS_STOP_WORDS = 8, /* which would make poor seeds */
};

/* How a phrase spells a break, and a stop word that a tsvector has left out. */
#define BREAK_STEM ""
#define GAP_STEM " "

/* A longer entry of stop_words counts as several, which bounds the search for it. */
#define LONGEST_PHRASE 64

typedef struct WordLists {
    Runtime *runtime;
    Interner *stems;
    uint8 *flags; /* by stem */

    /* A tree of the phrases. Each key is a node and a stem, and its number is the next node. */
    Interner *steps;
    bool *ends_phrase; /* by node */
    int64_t flags_room, nodes_room;
} WordLists;

WordLists word_lists_create(Runtime *runtime);

/* Returns the stem's number. */
int32 word_lists_add(WordLists *lists, const char *stem, int flags);
void word_lists_add_phrase(WordLists *lists, const int32 *stems, int count);

static inline bool word_lists_have_phrases(const WordLists *lists)
{
    return interner_count(lists->steps) > 0;
}

int word_lists_flags(const WordLists *lists, const char *stem);

#define PHRASE_START (-1)

/* The node after this one and this stem, or NOT_FOUND. For tasks too. */
int32 word_lists_step(const WordLists *lists, int32 node, int32 stem);
