/* The rows of a term table, which come in any order, gathered into samples. */
#pragma once

#include "core/data/matrix.h"

typedef struct TermRow {
    int32_t sample;
    Entry entry;
} TermRow;

typedef struct TermChunk {
    struct TermChunk *next;
    int32_t count, capacity;
    TermRow rows[];
} TermChunk;

/* All zero is empty. */
typedef struct TermRows {
    TermChunk *first, *last;
    int64_t count;
} TermRows;

void term_rows_extend(Runtime *runtime, TermRows *rows);

static inline void term_rows_add(Runtime *runtime, TermRows *rows, int32_t sample, int32_t feature,
                                 double value)
{
    if (!rows->last || rows->last->count == rows->last->capacity)
        term_rows_extend(runtime, rows);
    prefetch_stream(&rows->last->rows[rows->last->count]);

    /* A copy of the whole row would wait for the stores that have just made it. */
    TermRow *own = &rows->last->rows[rows->last->count++];

    own->sample = sample;
    own->entry.index = feature;
    own->entry.value = value;
    rows->count++;
}

/* Moves each row to the sample at positions[row.sample], whose count is its number of rows. */
void term_rows_distribute(Runtime *runtime, TermRows *rows, const int32_t *positions,
                          Matrix *matrix);
