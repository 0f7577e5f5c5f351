#include "input/term_rows.h"

/* Chunks stay just under a power of two, which leaves room for their headers. */
#define FIRST_CHUNK_ROWS 256
#define LARGEST_CHUNK_ROWS (1 << 18)
#define HEADER_ROWS 16

void term_rows_extend(Runtime *runtime, TermRows *rows)
{
    int64_t size =
        rows->last ? 4 * (int64_t)(rows->last->capacity + HEADER_ROWS) : FIRST_CHUNK_ROWS;
    int64_t capacity = smaller(size, LARGEST_CHUNK_ROWS) - HEADER_ROWS;
    TermChunk *chunk =
        runtime->allocate(runtime, 1, sizeof(TermChunk) + capacity * sizeof(TermRow));

    chunk->capacity = (int32_t)capacity;
    if (rows->last)
        rows->last->next = chunk;
    else
        rows->first = chunk;
    rows->last = chunk;
}

void term_rows_distribute(Runtime *runtime, TermRows *rows, const int32_t *positions,
                          Matrix *matrix)
{
    Entry *entries = ALLOCATE(runtime, Entry, rows->count);

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        Sample *sample = &matrix->samples[j];

        sample->entries = entries;
        entries += sample->count;
        sample->count = 0;
    }
    for (TermChunk *chunk = rows->first, *next; chunk; chunk = next) {
        for (int32_t i = 0; i < chunk->count; i++) {
            Sample *sample = &matrix->samples[positions[chunk->rows[i].sample]];

            prefetch_stream(&chunk->rows[i]);
            prefetch_stream(&sample->entries[sample->count]);
            sample->entries[sample->count++] = chunk->rows[i].entry;
        }
        next = chunk->next;
        RELEASE(runtime, chunk);
        runtime->poll(runtime);
    }
    *rows = (TermRows){0};
}
