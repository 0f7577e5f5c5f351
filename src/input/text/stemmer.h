/* A text search configuration's dictionaries, asked about one word at a time. */
#pragma once

#include "nodes/pg_list.h"

#include "host/job.h"
#include "model/rules.h"
#include "util/span.h"

typedef struct Stemmer Stemmer;

/* It lasts as long as the job, and keeps no pointer into the rules. */
Stemmer *stemmer_create(Job *job, const TextRules *rules);

bool stemmer_is_turkish(const Stemmer *stemmer);
bool stemmer_minds_case(const Stemmer *stemmer);

/* Whose function word a word is, in a table of several languages. It may be another's, and mean
 * something in English. */
typedef enum Tongue {
    TONGUE_NONE,
    TONGUE_ENGLISH,
    TONGUE_FOREIGN,
    TONGUE_EITHER,
    N_TONGUES
} Tongue;

/* Its strings are UTF-8, and may be palloc'd. */
typedef struct Stemming {
    const char *filtered; /* the word as filters such as unaccent leave it */
    List *lexemes;
    bool is_stop_word; /* a filler is one, but has lexemes too */
    Tongue tongue;
} Stemming;

/* The word ends in a zero. If no dictionary knows it, it has no lexemes and is no stop word. */
Stemming stemmer_ask(const Stemmer *stemmer, Span word, const char *as_spelled);
