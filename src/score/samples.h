/* New samples in a model's terms: its features, its rules for values and its weights. */
#ifndef NNMF_SAMPLES_H
#define NNMF_SAMPLES_H

#include "input/dataset.h"
#include "score/open_model.h"

typedef struct OneSample {
    Matrix matrix;
    bool had_features; /* also if the model knows none of them */
} OneSample;

/* From an argument of type anycompatible. */
OneSample sample_for_model(Job *job, OpenModel *open, FunctionCallInfo fcinfo, int argument);

Projection model_project(Job *job, OpenModel *open, const Matrix *matrix, bool with_errors);

/* One row of scores. */
Factor project_argument(Job *job, OpenModel *open, FunctionCallInfo fcinfo, int argument);

typedef struct ScoredSource {
    const char **ids;
    Factor scores;
} ScoredSource;

ScoredSource project_source(Job *job, OpenModel *open, const char *source);

#endif
