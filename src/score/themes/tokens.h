/* Texts as words with what stands between them, so that phrases can be written as they were. */
#pragma once

#include "input/text/lexicon.h"
#include "score/themes/theme.h"

typedef struct Token {
    int32 word;     /* in the lexicon; BREAK_WORD ends a text, a sentence or a clause */
    char joint;     /* to the word before: a space, a hyphen or an apostrophe */
    bool is_listed; /* in a phrase of stop_words */
} Token;

typedef struct Tokens {
    Token *items;
    int32 count;
    int64_t room;
} Tokens;

/* Each text is followed by a break, whose joint is TEXT_END. */
#define TEXT_END '\n'

Tokens tokens_of(Lexicon *lexicon, const Picks *picks);

/* Whether it says something by itself: it is no stop word. */
static inline bool is_content(const Lexicon *lexicon, Token token)
{
    return lexicon->words[token.word].n_stems > 0 && !token.is_listed;
}

/* The words in lower case, with their joints. The result is UTF-8, and palloc'd. */
char *spell_tokens(const Lexicon *lexicon, const Token *tokens, int count);
