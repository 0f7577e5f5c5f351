/* Documents to counts of features. It remembers each word, so dictionaries are asked only once. */
#pragma once

#include "tsearch/ts_type.h"

#include "core/data/matrix.h"
#include "host/job.h"
#include "model/rules.h"
#include "util/interner.h"

typedef struct Lexicon Lexicon;

/* How many words were dropped, by cause. */
typedef struct DroppedWords {
    int64 numbers, too_long, stop_words, listed;
} DroppedWords;

/* A lexicon numbers features in the given interner, which must be empty, and ends with the job. */
Lexicon *lexicon_create(Job *job, const TextRules *rules, Interner *features);

/* Appends one column to the document at hand. */
void lexicon_add_text(Lexicon *lexicon, const text *column);
void lexicon_add_tsvector(Lexicon *lexicon, TSVector vector);

/* Ends the document. Its entries may repeat a feature, and last until the next one ends. */
Sample lexicon_count(Lexicon *lexicon);

/* What lets other threads count the words that the lexicon knows already. */
#define NO_FEATURE (-1)
#define ASK_LEXICON (-2)
const Interner *lexicon_words(const Lexicon *lexicon);
/* The one feature of a run of text that equals this word, or one of the two marks. */
int32 lexicon_feature_of_run(const Lexicon *lexicon, int32 word);
void lexicon_add_to_total(Lexicon *lexicon, int32 word, int64 count);
/* Adds the runs that they could not count to the document at hand. */
void lexicon_add_clean_text(Lexicon *lexicon, const char *text, int32 length);

/* Each feature's commonest spelling, or NULL where that is its name. Features are renumbered. */
const char **lexicon_displays(const Lexicon *lexicon, const int32 *positions,
                              const char *const *names, int32 count);

DroppedWords lexicon_dropped(const Lexicon *lexicon);

/* Frees the words, once the documents have been read. */
void lexicon_release(Lexicon *lexicon);
