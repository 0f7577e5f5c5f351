/* Applies a model to the samples of a source. */
#pragma once

#include "input/dataset.h"
#include "input/id_sort.h"
#include "score/open_model.h"

typedef struct ScoredBatch {
    Runtime *runtime;       /* what it allocates goes with the batch */
    const Dataset *dataset; /* in the model's features, and with the source's own labels */
    Scores scores;
} ScoredBatch;

typedef struct SourceScoring {
    OpenModel *open;
    Source *source;
    Layout layout;
} SourceScoring;

/* What a caller wants of a source beside its samples, where it has them. */
enum { WITH_LABELS = 1, WITH_WEIGHTS = 2, WITH_TEXTS = 4 };

/* Checks that the source suits the model. */
SourceScoring source_scoring_begin(OpenModel *open, Source *source, int wanted);
SourceScoring source_scoring_with_facets(OpenModel *open, Source *source, int wanted,
                                         const char *const names[N_FACETS]);

/* Reads all samples at once, in the model's features. */
Dataset source_read_whole(const SourceScoring *scoring);

/* Hands the samples over in batches, in no particular order. */
void source_scoring_run(const SourceScoring *scoring,
                        void (*handler)(void *argument, const ScoredBatch *batch), void *argument);

/* Has the handler give each sample of a batch a result, in an array. They come back by their ids.
 */
typedef const void *(*ResultsHandler)(void *argument, const ScoredBatch *batch);

IdSort source_scoring_sort(const SourceScoring *scoring, ResultsHandler handler, void *argument,
                           size_t result_bytes);
