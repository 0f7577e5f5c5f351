/* All settings that scoring a sample depends on. Models store these numbers, so never reuse one. */
#pragma once

#include "core/data/objective.h"
#include "model/blocks.h"
#include "util/json.h"

typedef enum Negatives { NEGATIVES_ERROR, NEGATIVES_CLIP, NEGATIVES_ALLOW, N_NEGATIVES } Negatives;
typedef enum Missing { MISSING_ERROR, MISSING_IGNORE, MISSING_ABSENT, N_MISSING } Missing;

/* Rises with any change to how text becomes features, word lists included. */
#define NEWEST_TEXT_READER 3

/* Earlier readers took all text for English unless they were told otherwise. */
#define FIRST_READER_TO_FIND_LANGUAGE 3

/* PostgreSQL 14 to 17 have the same stemmers. Any later release may have others. */
#define STEMMERS (PG_VERSION_NUM < 180000 ? 14 : PG_VERSION_NUM / 10000)

/* The default parser calls these asciiword, word and numword, and numbers them from 1. */
typedef enum WordType { ASCII_WORD, OTHER_WORD, WORD_WITH_DIGITS, N_WORD_TYPES } WordType;

/* One link of a configuration's chain for a type of word, as CREATE would take it. */
typedef struct DictionaryDefinition {
    int32 word_type;
    const char *name, *template_name; /* qualified */
    const char *options;
} DictionaryDefinition;

typedef enum Boilerplate { BOILERPLATE_KEEP, BOILERPLATE_DROP, N_BOILERPLATES } Boilerplate;

/* Fingerprints of lines, ascending. */
typedef struct Prints {
    int32 count;
    int64 *items;
} Prints;

typedef struct TextRules {
    int32 reader; /* the version that the model was made with */
    int64 ngrams;
    const char *language; /* a qualified name, or NULL until it has been found */
    Strings stop_words, keep_words;
    bool keep_stop_words, keep_addresses, pieces;
    int32 boilerplate;

    /* These came with the third reader. */
    int32 stemmers;          /* the STEMMERS of the server that fitted it */
    Strings other_languages; /* whose function words go too */
    Strings seed_phrases;    /* their words are never dropped, except stop words */
    bool marks_negations;
    double overlap; /* the mean cosine of two documents' sets of words, to judge later lines by */
    Prints dropped, kept; /* of the lines that recur: those that are boilerplate, and the others */

    /* These are never stored. */
    bool is_learning;     /* a reading finds what these rules leave open */
    bool finds_languages; /* all of them, or the others if it has the first */
    Strings respelled,
        old_stems; /* words that this server stems in another way, and their features */

    /* A copy of a user's own configuration, so that altering or dropping that changes no score. */
    int32 n_dictionaries;
    DictionaryDefinition *dictionaries;
} TextRules;

/* Strings are UTF-8, and each choice is an int32 that holds its enum. */
typedef struct Rules {
    InputBlocks input;
    int32 negatives, missing;
    TextRules text;
    const char *shard, *sample_weight; /* the source's columns to set aside; each may be NULL */
    Objective objective;
    int64 neighbors;
    int32 metric;
    Strings categories; /* the option, which is not stored since the blocks say as much */
} Rules;

typedef enum TextPart { PART_WORDS, PART_PAIRS, PART_PIECES, N_TEXT_PARTS } TextPart;

/* The reader names a piece of a word by its characters in brackets, such as "[ car]". */
static inline bool is_piece(const TextRules *text, const char *feature)
{
    return text->pieces && *feature == '[';
}

/* It names a pair by its two stems, with a space between them. */
static inline TextPart text_part(const TextRules *text, const char *feature)
{
    return is_piece(text, feature) ? PART_PIECES : strchr(feature, ' ') ? PART_PAIRS : PART_WORDS;
}

/* Whether a feature is a word or a key, and so counts as unknown where a model lacks it. */
static inline bool is_word(const TextRules *text, const char *feature)
{
    return (text->ngrams == 1 && !text->pieces) || text_part(text, feature) == PART_WORDS;
}

/* Whether some words must stay, however rare they are. */
static inline bool keeps_words(const TextRules *text)
{
    return text->keep_words.count > 0 || text->seed_phrases.count > 0;
}

struct Codec;
void codec_text_rules(struct Codec *codec, TextRules *text);

/* A copy that owns all that is stored, and has nothing left to learn. */
TextRules text_rules_copy(Runtime *runtime, TextRules text);

/* The blocks must be there already. */
void codec_rules(struct Codec *codec, Rules *rules);

/* Refuses rules that no release could score by. Unlike the options' rules, these never tighten. */
void check_rules(const struct Codec *codec, const Rules *rules);
