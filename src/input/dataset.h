/* A source read into memory, in an order that does not depend on the order of its rows. */
#pragma once

#include "core/data/labels.h"
#include "core/data/matrix.h"
#include "input/faults.h"
#include "input/layout.h"
#include "input/source.h"
#include "input/text/documents.h"
#include "model/model.h"

/* Enough for 300 characters of any script. */
#define KEPT_TEXT_BYTES 1200

/* A dataset goes through these in order. */
typedef enum DatasetState { DATASET_READ, DATASET_TIDY, DATASET_WEIGHTED } DatasetState;

typedef struct Dataset {
    DatasetState state;
    Kind kind;
    Matrix matrix;              /* samples by id */
    Shape shape;                /* if dense, and any sample is not empty */
    const char **ids;           /* by sample; all strings are UTF-8 */
    const char **feature_names; /* NULL if features are positions */
    const char **displays;      /* of documents' features, as in Model */
    const char *
        *texts;   /* by sample, if they were asked for: the start, in the database's encoding */
    double *days; /* by sample, if the source has times: the earliest, or NaN */
    DroppedWords words;
    int32 *labels; /* by sample: its label, or its set of them; NULL if the source has no such
                      column */
    const char **label_names;
    int32 n_labels, n_label_sets;
    LabelSet *label_sets; /* NULL unless a sample can have several labels */

    /* Until it is tidy, sparse entries are numbered in the order in which their features came. */
    int32 *feature_numbers; /* the feature that each such number stands for; NULL if itself */
    int32 n_feature_numbers;
    const Interner *unsorted_names; /* or else their names, if it was read with a vocabulary */
} Dataset;

static inline Targets dataset_targets(const Dataset *dataset)
{
    return (Targets){dataset->n_labels,
                     dataset->label_sets ? dataset->n_label_sets : dataset->n_labels,
                     dataset->labels, dataset->label_sets};
}

/* The features that have come so far. Readings that share one stem each word only once. */
typedef struct Vocabulary {
    Job *memory;
    Lexicon *lexicon; /* of documents */
    Keys *features;   /* of other sparse samples */
} Vocabulary;

/* A vocabulary ends with the job. Documents that are read with it get only the known features. */
Vocabulary *vocabulary_create(Job *memory, const Layout *layout, const TextRules *text,
                              const NameIndex *known);

/* A reading takes rows one by one, and lasts as long as the job. The vocabulary may be NULL. */
typedef struct Reading Reading;
Reading *reading_begin(Job *job, const Layout *layout, const TextRules *text,
                       const Vocabulary *vocabulary);
void reading_add(void *reading, const Datum *values, const bool *nulls);
int32 reading_count(const Reading *reading);          /* of samples */
size_t reading_pending_bytes(const Reading *reading); /* about what its end will add */

/* It may leave out the features that came fewer times than this. */
Dataset reading_end(Reading *reading, int64 fewest);

/* Reads all rows of a source, and leaves the end to the caller. */
Reading *read_source(const Source *source, const Layout *layout, const TextRules *text,
                     const Vocabulary *vocabulary);

/* The names are UTF-8. Refuses a name that is there twice. */
const char **number_column_names(Runtime *runtime, const Layout *layout);

/* Raises an error unless the two shapes are the same, or one is none. */
void require_one_shape(Origin one, const Shape *shape, Origin other, const Shape *its_shape);

void refuse_repeated_id(Origin origin);
