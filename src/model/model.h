/* What a value of nnmf.model holds. All of its strings are UTF-8. */
#pragma once

#include <math.h>

#include "model/ancestry.h"
#include "model/methods.h"
#include "model/rules.h"
#include "model/waiting.h"

/* pg_dump fails on values near 512 MB. */
#define MAX_MODEL_BYTES ((int64)400 << 20)

/* What only a fit can know. */
typedef struct FitFacts {
    int64 n_samples, n_empty_samples, n_nonzeros;
    double objective, error, relative_error; /* NaN where they are not known */
    int32 converged;
    int32 iterations;
    double *objectives; /* by iteration */
} FitFacts;

/* The rows of the last whole fit, by which a refresh tells a table that is only half loaded. */
typedef struct SourceSize {
    int64 n_filled; /* that were not empty before features were pruned */
    int64 n_labelled;
} SourceSize;

/* All that a model keeps of a component, beside its weights. */
typedef struct Component {
    const char *name; /* may be NULL */
    double share;     /* of the strength of those in sight; 0 unless the model is fitted */
    bool is_fixed;    /* an update leaves its weights as they are */
    bool is_seeded;   /* it has a name then, by which the option seed_words knows it */
    Strings seeds;
    const char *title; /* from the texts of its samples; NULL if its top features must do */
} Component;

/* An example is a sample that can be a neighbour. It has a label, unless the model has none. */
typedef struct Labels {
    int32 n_names;
    const char **names;
    int32 *of_components; /* NULL unless each component stands for a label */
    int32 n_examples;
    const char **example_ids; /* NULL unless the option neighbors was given */
    int32 *of_examples;
    double *example_weights;    /* NULL if each counts once */
    bool are_stale;             /* an edit has changed what their scores would be */
    PackedBasis example_scores; /* a row for each example, in the place of a feature */
} Labels;

/* What a model that found its own rank keeps, so that a later fit can tell what has emerged. */
typedef struct FoundRank {
    int32 rank;     /* the highest that a search has given; 0 if the rank was an argument */
    double *counts; /* optional: the sample counts when the model last gained components */
    double total;   /* the total weight at that time */
} FoundRank;

typedef struct Model {
    const MethodSpec *method;
    int32 rank, n_features;
    const char *options;       /* JSON, with the defaults filled in */
    const char *given_options; /* JSON */
    bool fitted;               /* or else its basis was given */
    bool is_edited;            /* since its last whole fit */
    FitFacts fit;              /* if it is fitted */
    Rules rules;               /* the summary has only its input's kind and shape */
    Component *components;
    /* Each of these may be NULL. */
    const char **feature_names; /* NULL if features are positions */
    const char **displays;      /* spellings; NULL where the name will do */
    double *idf;                /* or with the weighting scale, the scales */
    double *sample_counts;      /* how many samples had each feature; format 1 lacks them */
    double total_weight;        /* of all samples, if it has those counts */
    Waiting waiting;

    /* Releases before 0.3.0 stored none of these. */
    double least_weight; /* of the samples that count at all */
    SourceSize source_size;
    Ancestry ancestry;
    int32
        n_dropped; /* the last components are fixed and out of sight, but count in the rank above */
    FoundRank found;

    Stamp stamp; /* of the value that it was read from; this is not stored */
    Labels labels;
    PackedBasis basis;
    void *state; /* the family's own, if it has any */
} Model;

static inline const Family *family_of(const Model *model)
{
    return model->method->family;
}

/* The rank that users know, which leaves out the dropped components. */
static inline int shown_rank(const Model *model)
{
    return model->rank - model->n_dropped;
}

/* The features that go by their names, and not by their places in a tail. */
static inline int32 named_features(const Model *model)
{
    return model->n_features - tail_width(&model->rules.input, N_KINDS);
}

/* What one sample counts in thresholds, so that none depends on the unit of the samples' weights.
 */
static inline double weight_unit(const Model *model)
{
    if (model->least_weight > 0)
        return model->least_weight;
    return model->total_weight > 0 ? fmin(1, model->total_weight / (double)model->fit.n_samples)
                                   : 1;
}

/* Earlier releases did not store the size, so their counts of samples stand in for it. */
static inline SourceSize source_size_of(const Model *model)
{
    if (model->least_weight > 0)
        return model->source_size;
    return (SourceSize){model->fit.n_samples - model->fit.n_empty_samples,
                        model->labels.n_names > 0 ? model->labels.n_examples : 0};
}

/* The ancestry of a model that this step makes from this one. */
static inline Ancestry next_ancestry(Runtime *runtime, const Model *parent, Step step)
{
    return ancestry_after(ancestry_including(runtime, parent->ancestry, parent->stamp), step);
}

/* The first component with this name, or −1. */
static inline int component_named(const Model *model, const char *name)
{
    for (int c = 0; c < model->rank; c++)
        if (model->components[c].name && strcmp(model->components[c].name, name) == 0)
            return c;
    return -1;
}

/* Whether it gives a sample any number of labels. It needs the sections for scoring. */
static inline bool model_has_label_sets(const Model *model)
{
    return learned_has_label_sets(family_of(model), model->state);
}

/* The shape of its samples, which has no dimensions unless they are dense. */
static inline const Shape *model_shape(const Model *model)
{
    return &model->rules.input.items->shape;
}

/* A model with its basis unpacked. */
typedef struct Unpacked {
    const Model *model;
    const Basis *basis;
    const double *rates; /* of the features, if the family ranks them by how they stand out */
} Unpacked;

static inline Learned learned_of(Unpacked unpacked)
{
    return (Learned){family_of(unpacked.model), *unpacked.basis, unpacked.model->state};
}
