/* Merges the summaries of batches, of processes or of shards, in memory that has a bound. */
#pragma once

#include "scan/summary.h"
#include "util/arena.h"

typedef struct Accumulator {
    Runtime *runtime;
    Summary total;
    Arena copies;
    void *state; /* the stage's own */
} Accumulator;

/* An accumulator lasts as long as the runtime. */
Accumulator *accumulator_create(Runtime *runtime, const Frame *frame);

/* Refuses a summary with another frame. */
void accumulator_add(Accumulator *accumulator, const Summary *part);

/* Creates the accumulator, in the job, if it is NULL. */
Accumulator *accumulator_add_message(Job *job, Accumulator *accumulator, const bytea *message);

/* The summary points into the accumulator. */
Summary accumulator_summary(Accumulator *accumulator);
bytea *accumulator_message(Runtime *runtime, Accumulator *accumulator);

/* These two help the stages to merge. */
const char *accumulator_copy(Accumulator *accumulator, const char *string);
void add_count(int64 *total, int64 part);
