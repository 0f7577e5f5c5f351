/* A source read into memory, in an order that does not depend on the order of its rows. */
#ifndef NNMF_DATASET_H
#define NNMF_DATASET_H

#include "core/data/matrix.h"
#include "input/faults.h"
#include "input/layout.h"
#include "input/source.h"
#include "input/vocabulary.h"
#include "model/model.h"

typedef struct Dataset {
    Kind kind;
    Matrix matrix;              /* samples by id; sparse ones are not yet tidy */
    Shape shape;                /* if dense, and any sample is not empty */
    const char **ids;           /* by sample; all strings are UTF-8 */
    const char **feature_names; /* NULL if features are positions */
    const char **displays;      /* of documents' features, as in Model */
    DroppedWords words;
    int32 *feature_numbers; /* the feature that each index in the entries stands for */
    int32 n_feature_numbers;
    int32 *labels; /* by sample; NULL if the source has no such column */
    const char **label_names;
    int32 n_labels;
} Dataset;

Dataset dataset_read(const Source *source, const Layout *layout, const Options *options);

/*
 * The same, for rows that come from elsewhere. It lasts as long as the job. With a vocabulary, the
 * dataset has no features of its own: its entries have the vocabulary's numbers.
 */
typedef struct Reading Reading;
Reading *reading_begin(Job *job, const Layout *layout, const Options *options,
                       const Vocabulary *vocabulary);
void reading_add(void *reading, const Datum *values, const bool *nulls);
int32 reading_count(const Reading *reading); /* of samples */
Dataset reading_end(Reading *reading);

/* Makes the features of a dataset that is not yet tidy those of the interner, by name. */
void dataset_match_features(Dataset *dataset, const Interner *known);

/* In UTF-8. Refuses a name that is there twice. */
const char **number_column_names(Runtime *runtime, const Layout *layout);

/* Raises an error unless the two shapes are the same, or one is none. */
void require_one_shape(Origin one, const Shape *shape, Origin other, const Shape *its_shape);

#endif
