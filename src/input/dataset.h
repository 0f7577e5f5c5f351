/* A source read into memory, in an order that does not depend on the order of its rows. */
#pragma once

#include "core/data/labels.h"
#include "core/data/matrix.h"
#include "input/faults.h"
#include "input/layout.h"
#include "input/source.h"
#include "input/text/documents.h"
#include "model/model.h"
#include "model/rules.h"

/* So much of a document is kept for examples: enough for 300 characters of any script. */
#define KEPT_TEXT_BYTES 1200

/* A dataset goes through these in order. */
typedef enum DatasetState { DATASET_READ, DATASET_TIDY, DATASET_WEIGHTED } DatasetState;

/* A day and a measure that are not known are NaN, and such a group is NO_LABEL. */
typedef struct Facets {
    double day, measure;
    int32 group;
} Facets;

typedef struct Dataset {
    DatasetState state;

    Matrix matrix;              /* samples by id */
    Shape shape;                /* if dense, and any sample is not empty */
    const char **ids;           /* by sample; all strings are UTF-8 */
    const char **feature_names; /* NULL if features are positions */
    const char **displays;      /* of documents' features, as in Model */
    /* By sample, if they were asked for: the start, in the database's encoding. Some may be NULL.
     */
    const char **texts;
    Facets *facets; /* by sample, if the source has any */
    const char **group_names;
    int32 n_groups;
    DroppedWords words;
    const char
        *column_of_numbers; /* a text column that holds amounts, if the reading looked for one */
    TextRules text;         /* as the documents were read, with all that the reading has learned */
    int32 *labels; /* by sample: its label, or its set of them; NULL if the source has no such
                      column */
    const char **label_names;
    int32 n_labels, n_label_sets;
    LabelSet *label_sets; /* NULL unless a sample can have several labels */
    const bool
        *is_surplus; /* optional, by sample: a scan has drawn it, but keeps it as no example */

    /* Until it is tidy, sparse entries are numbered in the order in which their features came. */
    int32 *feature_numbers; /* the feature that each such number stands for; NULL if itself */
    int32 n_feature_numbers;
    const Interner *unsorted_names; /* or else their names, if it was read with a vocabulary */

    /* By sample: the values of its categories and keywords, until they have joined its entries. */
    Sample *named_values;
    const Interner *value_names;
} Dataset;

static inline Targets dataset_targets(const Dataset *dataset)
{
    return (Targets){dataset->n_labels,
                     dataset->label_sets ? dataset->n_label_sets : dataset->n_labels,
                     dataset->labels, dataset->label_sets};
}
