/* Reads rows into datasets of bounded size, and hands each over when it is full. */
#pragma once

#include "input/reading.h"

/* The batch's memory goes once the handler returns. */
typedef void (*BatchHandler)(void *argument, Job *batch, Dataset *dataset);

typedef struct BatchPlan {
    const Layout *layout;
    const TextRules *text;
    const NameIndex *known;  /* the features, if they are settled; batches then share their words */
    size_t bytes_per_sample; /* that the handler needs */
    size_t most_bytes;       /* a further limit for a batch */
    int workers;
    BatchHandler handler;
    void *argument;
} BatchPlan;

typedef struct Batching Batching;

/* It lasts as long as the job. */
Batching *batching_create(Job *job, BatchPlan plan);

/* The rows of a term table must come grouped by id, unless they all fit in one batch. */
void batching_add(Batching *batching, const Datum *values, const bool *nulls);

/* Whether the next sample will begin a new batch. */
bool batching_is_full(const Batching *batching);

/* Hands over the open batch, if there is one. */
void batching_flush(Batching *batching);

/*
 * Between batches, this exchanges the vocabulary that they share. Either may be NULL. The new one
 * must have been made for the same rules and features, and from now on ends with the batching.
 */
Vocabulary *batching_swap_vocabulary(Batching *batching, Vocabulary *vocabulary);
