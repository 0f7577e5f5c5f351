/*
 * Text to words. A word is a run of letters, digits and marks, an emoji, or a name such as "c++".
 * Needs no server.
 */
#pragma once

#include "input/text/boilerplate.h"
#include "input/text/markup.h"
#include "input/text/negation.h"
#include "input/text/normalizer.h"

/* The most words that a handler gets at once. */
#define WORDS_AT_ONCE 256

/* Words are UTF-8. An empty one is a break: the end of a sentence, paragraph or column. */
typedef void (*WordsHandler)(void *argument, const Span *words, int count);

typedef struct Splitter {
    Normalizer normalizer;
    bool marks_breaks, keeps_numbers;
    MarkupRules markup;
    Negations negations;
    const LineFilter *boilerplate; /* may be NULL */
    int64_t n_numbers, n_too_long; /* of the words that it dropped */
} Splitter;

/*
 * Strips markup and boilerplate, and lowers ASCII in place, and returns the new length. The text is
 * UTF-8, valid or not, with room for a zero after it.
 */
size_t splitter_clean(const Splitter *splitter, char *text, size_t length);

/* These are its two halves. The first needs only the version and the rules for markup. */
size_t splitter_strip(const Splitter *splitter, char *text, size_t length);
void splitter_clean_stripped(const Splitter *splitter, char *text, size_t length);

/* Takes clean text. Returns false if it ran in a task and gave up, before it found any word. */
bool splitter_split(Splitter *splitter, const char *text, size_t length, WordsHandler handler,
                    void *argument);
