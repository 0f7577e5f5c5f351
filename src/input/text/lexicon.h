/*
 * Numbers the words as they are spelled, and knows the features of each. It remembers them, so the
 * dictionaries are asked only once.
 */
#pragma once

#include "input/text/stemmer.h"
#include "input/text/tsvectors.h"
#include "input/text/word_lists.h"
#include "util/name_index.h"

/* Every lexicon starts with these two marks. */
enum { BREAK_WORD, GAP_WORD, FIRST_WORD };

/* A word with no features has one of these in the place of its stem. */
enum { DROPPED_NUMBER = -1, DROPPED_LONG_WORD = -2, DROPPED_STOP_WORD = -3, DROPPED_LISTED = -4 };

/* A word that has not exactly one feature has one of these in its place. NOT_FOUND is one feature.
 */
enum { NO_FEATURE = -2, SEVERAL_FEATURES = -3 };

typedef struct Word {
    int32 stem;          /* its first feature, which stands for it in pairs */
    int32 first_feature; /* in word_features: its stems, and then its pieces */
    int32 n_stems, n_features;
    int32 listed; /* its number in the word lists, or NOT_FOUND */
    Tongue tongue;
} Word;

/* A document as the numbers of its words. */
typedef struct Sequence {
    int32 *words;
    int32 count;
} Sequence;

/* What one thread needs to find the words of documents. */
typedef struct Tokenizer {
    bool of_lexemes;
    Splitter splitter;
    LexemeOrder order;
} Tokenizer;

typedef struct Lexicon {
    Job *job;
    bool has_pairs, has_pieces, keeps_stop_words;
    bool has_languages; /* more than one, and their function words go */

    /*
     * If this is set before the first word, features get their numbers in it or NOT_FOUND. The
     * lexicon's own features are then only the stems that pairs are named by.
     */
    const NameIndex *known;

    Tokenizer tokenizer; /* the backend's */
    Stemmer *stemmer;    /* NULL if no word needs stemming */
    WordLists lists;
    Interner *respelled; /* as in TextRules */
    const char **old_stems;
    MemoryContext word_memory;

    Interner *spellings; /* numbers the words; a lexeme is in the database's encoding */
    Word *words;
    int32 n_words;        /* those that have been defined */
    int32 *sole_features; /* by word; this small table is all that most words need */
    int32 *word_features;
    int32 n_word_features;
    Interner *features;
    Interner *pairs; /* keyed by two stems */
    int32 *pair_features;

    struct {
        int64_t words, sole_features, word_features, pair_features;
    } room;
} Lexicon;

MarkupRules markup_rules(Runtime *runtime, const TextRules *rules);

/* A lexicon is for text or for tsvectors, and ends with the job. */
Lexicon *lexicon_create(Job *job, const TextRules *rules, bool of_lexemes);

/* Finds the features of the spellings that are new. Meanwhile, tasks may look spellings up. */
void lexicon_define_words(Lexicon *lexicon);

/* Replaces each feature of every word by its place, which may be NOT_FOUND. */
void lexicon_renumber(Lexicon *lexicon, const int32 *places);

/* Two lexemes of a tsvector fit in this. A longer pair, as only a dictionary can make, is dropped.
 */
#define LONGEST_PAIR 4096

/* Writes the name and a zero, and returns its length, or 0 for one that is too long. For tasks too.
 */
int32 lexicon_name_pair(const Lexicon *lexicon, int32 first, int32 second, char *name);

/* Makes a feature of two stems that are neighbours, and returns it or NOT_FOUND. */
int32 lexicon_add_pair(Lexicon *lexicon, int32 first, int32 second);

/* Whether the words around a word can drop it. Sequences must then keep their stop words. */
static inline bool lexicon_minds_context(const Lexicon *lexicon)
{
    return lexicon->has_languages || word_lists_have_phrases(&lexicon->lists);
}

/* Whether the option keep_words has this feature. */
bool lexicon_always_keeps(const Lexicon *lexicon, const char *feature);

/* Frees the words and features, once the documents have been read. */
void lexicon_release(Lexicon *lexicon);

/*
 * Reads the words as a document, and returns the numbers of its known features: its pairs if it has
 * any, or else its stems. Failing that, the words may be a feature's name. The lexicon may be NULL,
 * for features that are no words.
 */
List *find_features(Lexicon *lexicon, const NameIndex *known, const char *utf8);
