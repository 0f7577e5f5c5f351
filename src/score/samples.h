/* New samples in a model's terms, one at a time or from a source, and their scores. */
#pragma once

#include "score/open_model.h"

typedef struct OneSample {
    Matrix matrix;
    bool had_features; /* also if the model knows none of them */
} OneSample;

OneSample sample_for_model(OpenModel *open, Datum value, Oid type);

Projection model_project(OpenModel *open, const Matrix *matrix, bool with_errors);

typedef struct ScoredSource {
    const char **ids;
    Factor scores;
} ScoredSource;

ScoredSource project_source(OpenModel *open, const char *source);
