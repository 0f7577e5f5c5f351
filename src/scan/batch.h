/* What each stage makes of a batch of samples. */
#ifndef NNMF_BATCH_H
#define NNMF_BATCH_H

#include "input/dataset.h"
#include "scan/accumulator.h"
#include "scan/request.h"

/* A request, ready for use. */
typedef struct PreparedRequest {
    Request request;
    Options options;
    Interner *features, *labels; /* there are no features to find in dense data */
    Basis basis;
    Projector *projector;
} PreparedRequest;

/* It points into the message, and into the current memory context. */
void request_prepare(Runtime *runtime, PreparedRequest *prepared, const bytea *request);

/* For a dataset as it was read. It leaves its memory to the runtime's end. */
void batch_accumulate(Runtime *runtime, const PreparedRequest *prepared, Dataset *dataset,
                      Accumulator *accumulator);

void refuse_changed_source(void);

#endif
