/* Some documents as lines of numbered words, from which their boilerplate and languages are
 * learned. */
#pragma once

#include "host/job.h"
#include "input/text/boilerplate.h"
#include "model/rules.h"
#include "util/interner.h"

typedef struct Line {
    int32 document;
    int32 first, count;    /* of its words */
    int64 prints[N_MASKS]; /* all 0 for a line that is a whole column */
    bool is_bare_name, is_boilerplate;
} Line;

typedef struct Lines {
    Interner *spellings;
    int32 *words;
    Line *items; /* in the order of their documents */
    int32 count, n_words, n_documents;
} Lines;

/* Takes documents as join_columns gives them. Equal ones count once. The result lasts as long as
 * the job. */
Lines lines_of(Job *job, Strings documents, const TextRules *rules);
