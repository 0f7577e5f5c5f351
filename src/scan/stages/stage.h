/* A stage is a kind of pass: what it makes of a batch, and how its summaries merge and travel. */
#pragma once

#include "core/fit/scorer.h"
#include "input/known_features.h"
#include "input/label_names.h"
#include "model/checks.h"
#include "scan/accumulator.h"
#include "scan/request.h"

/* A request, with what a process builds from it once for all of its batches. */
typedef struct PreparedRequest {
    Request request;
    KnownFeatures features;
    LabelNames *labels;
    Scorer *scorer;
} PreparedRequest;

typedef struct StageSpec {
    bool has_sums;  /* the features and their weights are settled */
    bool has_basis; /* in the request */

    void (*begin)(Accumulator *accumulator);
    /* Takes a batch as it was read, and fills a summary of it or adds straight to the total. */
    void (*read_batch)(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch,
                       Summary *part, Summary *total);
    void (*merge)(Accumulator *accumulator, const Summary *part);
    void (*finish)(Accumulator *accumulator); /* optional */
    void (*codec)(Codec *codec, Summary *summary);
} StageSpec;

extern const StageSpec overview_stage, counting_stage;
extern const StageSpec classes_stage, solving_stage, measuring_stage;
extern const StageSpec *const stages[N_STAGES];

/* Gives a batch the request's features, and their weights if it has any. */
void batch_conform(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch);

/* The samples' labels in the request's numbers. A sample that is held out has none. */
Targets batch_targets(Runtime *runtime, const PreparedRequest *prepared, const Dataset *batch);

void refuse_changed_source(void);
