/* Puts the samples of all batches in the order of their ids, on disk if need be, and finds repeats.
 */
#pragma once

#include "utils/tuplesort.h"

#include "input/reading.h"

typedef struct IdSort {
    Tuplesortstate *sort;
    MemoryContext memory;
    Oid id_type;
    size_t result_bytes; /* that each sample carries along */
    bytea *latest;
} IdSort;

IdSort id_sort_begin(Job *job, Oid id_type, size_t result_bytes);

void id_sort_add(const IdSort *self, const char *id, const void *result);

/* Returns the next id, and copies its result. After the last, it returns NULL and ends the sort. */
const char *id_sort_next(IdSort *self, void *result);
