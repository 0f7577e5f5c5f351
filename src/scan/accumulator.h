/* Merges the summaries of batches, of processes or of shards, in memory that has a bound. */
#ifndef NNMF_ACCUMULATOR_H
#define NNMF_ACCUMULATOR_H

#include "scan/summary.h"

typedef struct Accumulator Accumulator;

/* It lasts as long as the runtime. */
Accumulator *accumulator_create(Runtime *runtime, const Frame *frame);

/* Refuses a summary with another frame. It may have no sums, if they went to accumulator_sums. */
void accumulator_add(Accumulator *accumulator, const Summary *part);
Sums *accumulator_sums(Accumulator *accumulator);

/* Creates the accumulator, in the job, if it is NULL. */
Accumulator *accumulator_add_message(Job *job, Accumulator *accumulator, const bytea *message);

/* It points into the accumulator. */
Summary accumulator_summary(Accumulator *accumulator);

#endif
