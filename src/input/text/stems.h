/* What a spelling stands for, before the options have their say. */
#pragma once

#include "input/text/lexicon.h"

/* Its strings are folded, and may be palloc'd. */
typedef struct Stems {
    List *names;       /* a word that has no stem stands for itself, if it can be shown */
    const char *whole; /* what its pieces are cut from, or NULL */
    int32 dropped;     /* why it is dropped by default, or 0 */
    bool has_no_stem,
        is_unknown; /* to every dictionary; such a word goes even if stop words stay */
    Tongue tongue;
    bool is_denied; /* its names begin with DENIED */
} Stems;

/* The spellings are UTF-8, and end in a zero. */
Stems stems_of_word(Lexicon *lexicon, Span word);
Stems stems_of_lexeme(Lexicon *lexicon, const char *lexeme);

/* Fills the lexicon's word lists. */
void read_word_lists(Lexicon *lexicon, const TextRules *rules);
