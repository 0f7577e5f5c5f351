/* What a value of nnmf.model holds. All of its strings are UTF-8. */
#pragma once

#include <math.h>

#include "utils/array.h"

#include "core/project/packed_basis.h"
#include "model/rules.h"

/* pg_dump fails on values near 512 MB. */
#define MAX_MODEL_BYTES ((int64)400 << 20)

/* The shape of a dense model's samples. Other models have no dimensions. */
typedef struct Shape {
    int32 n_dimensions;
    int32 lengths[MAXDIM];
} Shape;

/* What only a fit can know. */
typedef struct FitFacts {
    int64 n_samples, n_empty_samples, n_nonzeros;
    double objective, error, relative_error; /* NaN where they are not known */
    int32 converged;
    int32 iterations;
    double *objectives; /* by iteration */
    double *shares;     /* by component */
} FitFacts;

/* An example is a sample that can be a neighbour. It has a label, unless the model has none. */
typedef struct Labels {
    int32 n_names;
    const char **names;
    int32 *of_components; /* NULL unless each component stands for a label */
    int32 n_examples;
    const char **example_ids; /* in order */
    int32 *of_examples;
    double *example_weights;    /* NULL if each counts once */
    PackedBasis example_scores; /* a row for each example, in the place of a feature */
} Labels;

/* Features that updates have seen, but not yet in enough samples. */
typedef struct Waiting {
    int32 count;
    const char **names;
    double *sample_counts;
} Waiting;

typedef struct Model {
    const char *method;
    bool fitted; /* or else its basis was given */
    int32 kind;  /* Kind */
    int32 rank, n_features;
    Shape shape;
    const char *options;       /* JSON, with the defaults filled in */
    const char *given_options; /* JSON */
    FitFacts fit;              /* if it is fitted */
    Rules rules;

    const char **component_names; /* an unnamed component has NULL */

    /* Each of these may be NULL. */
    const char **feature_names; /* NULL if features are positions */
    const char **displays;      /* spellings; NULL where the name will do */
    double *idf;
    double *sample_counts; /* how many samples had each feature; format 1 lacks them */
    double total_weight;   /* of all samples, if it has those counts */

    Waiting waiting;
    Labels labels;
    PackedBasis basis;
} Model;

/* Only an edit leaves a model with no objective that has not converged either. */
static inline bool model_is_edited(const Model *model)
{
    return model->fitted && isnan(model->fit.objective) && !model->fit.converged;
}

/* A model with its basis unpacked. */
typedef struct Unpacked {
    const Model *model;
    const Basis *basis;
    const double *rates; /* of a mixture's features, if they are to be ranked */
} Unpacked;

static inline bool shapes_equal(const Shape *a, const Shape *b)
{
    return a->n_dimensions == b->n_dimensions &&
           memcmp(a->lengths, b->lengths, sizeof(int32) * a->n_dimensions) == 0;
}
