/* All that the reader asks of ICU about text beyond ASCII. Needs no server. */
#pragma once

#include "input/text/scratch.h"
#include "util/span.h"

/* The code points that take at most two bytes, which cover most alphabets. */
#define N_SHORT_CHARACTERS 0x800

/* So many bytes from the start of any word can be read, if the given text has room for that too. */
#define READABLE_BYTES 12

/* All zero but the first five fields is a new normalizer. */
typedef struct Normalizer {
    Runtime *runtime;                    /* NULL in a task */
    void (*fail)(const char *icu_error); /* does not return; a task gives up instead */
    int version;                         /* of the reader */
    bool turkish;                        /* "I" is the capital of "ı" */

    bool keeps_case; /* of ASCII, for a dictionary that minds it */

    bool gave_up;
    Scratch text, units;
    int64_t length; /* of the text */
    struct UNormalizer2 *lowering, *folding;
    struct USet *lowered, *folded;
    struct UBreakIterator *breaks;
    uint16_t lower_case[N_SHORT_CHARACTERS];
} Normalizer;

/* Frees what ICU holds; the rest is the runtime's. */
void normalizer_close(Normalizer *normalizer);

/*
 * Takes UTF-8, valid or not, whose ASCII is in lower case but for a Turkish "I". Gives text in
 * which every byte beyond ASCII is part of a word. Words are in lower case and in Unicode's
 * compatibility form, and have spaces between them in every script. The result ends in a zero, and
 * lasts until the next call. It is NULL if a task had to give up.
 */
const char *normalize(Normalizer *normalizer, const char *text, size_t *length);

/* The longest input of fold_case. */
#define MAX_FOLD_BYTES 4096

/* Full case folding, so "straße" equals "strasse". The result is like that of normalize. */
const char *fold_case(Normalizer *normalizer, Span word);
