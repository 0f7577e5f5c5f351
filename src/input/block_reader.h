/* Turns the columns of one block into samples. Each form of columns has its own way. */
#pragma once

#include "input/dataset.h"
#include "input/numbers.h"

/* The features that have come so far. Readings that share one stem each word only once. */
typedef struct Vocabulary {
    Job *memory;
    Lexicon *lexicon; /* of documents */
    Keys *features;   /* of other sparse samples */
} Vocabulary;

/* A vocabulary ends with the job. Documents that are read with it get only the known features. */
Vocabulary *vocabulary_create(Job *memory, const Layout *layout, const TextRules *text,
                              const NameIndex *known);

/* A reader lasts as long as the job. The vocabulary may be NULL. */
typedef struct BlockReader BlockReader;

BlockReader *block_reader_create(Job *job, const Layout *layout, const TextRules *text,
                                 const Vocabulary *vocabulary);

/* Samples are numbered in the order of their arrival. Only a term table comes back to one. */
void block_reader_add(BlockReader *self, Origin origin, const Datum *values, const bool *nulls);

/* About how much memory its end will add. */
size_t block_reader_pending_bytes(const BlockReader *self);

/* Says that all rows have come. Their ids must still be at hand, for errors. */
void block_reader_flush(BlockReader *self);

/* Gives the dataset its samples in the order of the ids, and their features. */
void block_reader_end(BlockReader *self, const SortedKeys *ids, int64 fewest, Dataset *dataset);

static inline double column_value(const Column *column, const Datum *values, const bool *nulls)
{
    return nulls[column->index] ? UNKNOWN_VALUE
                                : number_to_double(values[column->index], column->type);
}

/* The names are UTF-8. Refuses a name that is there twice. */
const char **number_column_names(Runtime *runtime, const BlockColumns *block);

/* Raises an error unless the two shapes are the same, or one is none. */
void require_one_shape(Origin one, const Shape *shape, Origin other, const Shape *its_shape);

/* A row's text columns or its tsvector, without those that are NULL. */
Columns text_columns(const BlockColumns *block, const Datum *values, const bool *nulls);
