/* A negation and the word that it denies, as in "not very good", are read as one word. Needs no
 * server. */
#pragma once

#include "input/text/normalizer.h"

/* The feature of a denied word is its stem after this. No word has an underscore. */
#define DENIED "not_"

/* All zero finds no negation. */
typedef struct Negations {
    const char *words, *between; /* each list has spaces around every word */
    uint16_t lengths[256];       /* by first byte: a bit for the length of each of the words */
} Negations;

/* For the configuration with this qualified name. */
Negations negations_of(const char *language);

/* A quick test that most words fail. */
static inline bool may_negate(const Negations *negations, const char *start, const char *end)
{
    return negations->lengths[(uint8_t)*start] >> ((end - start) & 15) & 1;
}

/* Where the word that this one denies ends, or this one's own end. The text ends in a zero. */
const char *negation_end(const Negations *negations, const char *start, const char *end);

/* The denied word of such a spelling, which ends in a zero, or NULL for a plain word. */
const char *denied_word(const char *spelling);
