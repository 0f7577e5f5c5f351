/* The features of text or jsonb, remembered from one reading to the next beside a model's. */
#ifndef NNMF_VOCABULARY_H
#define NNMF_VOCABULARY_H

#include "input/keys.h"
#include "input/text/lexicon.h"

typedef struct Vocabulary {
    Job *memory;
    const Interner *known;
    Keys *features;   /* NULL if the lexicon uses the known ones directly */
    Lexicon *lexicon; /* NULL unless the samples are documents */
    int32 *matches;
    int64_t n_matched, room;
} Vocabulary;

/* It takes a job for itself, and ends with it. Documents are faster if it need not see unknown
 * words. */
Vocabulary *vocabulary_create(Job *memory, const Options *options, const Interner *known,
                              bool sees_unknown);

/* For each feature so far, its number among the known ones. NULL if they have those already. */
int32 *vocabulary_match(Vocabulary *vocabulary);

#endif
