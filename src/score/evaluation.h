/* How a model's labels agree with those of a source. */
#pragma once

#include "score/mistakes.h"
#include "score/sources.h"
#include "score/voters.h"

/* Numbers of samples, or for all labels together, of pairs of a sample and a label. */
typedef struct Agreement {
    int64 actual, predicted, right;
} Agreement;

typedef struct Evaluation {
    Runtime *runtime;
    Voters voters;
    bool by_sets;
    Interner *labels;      /* the model's, and then those that only the source has */
    LabelNames *spellings; /* gives them the same numbers */
    Agreement *by_label;
    int64_t room;
    Agreement total;
    int64 n_samples;
    Mistakes *mistakes; /* the caller may set this */
} Evaluation;

Evaluation evaluation_create(OpenModel *open, const SourceScoring *scoring);

/* A handler of batches. Samples without a label are left out. */
void evaluation_add(void *evaluation, const ScoredBatch *batch);
