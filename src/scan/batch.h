/* What each stage makes of a batch of samples. */
#ifndef NNMF_BATCH_H
#define NNMF_BATCH_H

#include "input/dataset.h"
#include "scan/accumulator.h"
#include "scan/request.h"

/* A request, ready for use. */
typedef struct Assignment {
    Request request;
    Options options;
    Dictionary *features, *labels; /* there are no features to find in dense data */
    Basis basis;
    Projector *projector;
} Assignment;

/* It points into the message, and into the current memory context. */
void assignment_prepare(Runtime *runtime, Assignment *assignment, const bytea *request);

/* For a dataset as it was read. It leaves its memory to the runtime's end. */
void batch_tally(Runtime *runtime, const Assignment *assignment, Dataset *dataset, Tally *tally);

void refuse_changed_source(void);

#endif
