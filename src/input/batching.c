#include "postgres.h"

#include "input/batching.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/datum.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"

/* A batch that stems its words anew should be large. */
#define LARGEST_BATCH_BYTES ((size_t)128 << 20)

/* With a vocabulary that it shares with the others, a batch had better stay in the cache. */
#define SHARING_BATCH_BYTES ((size_t)32 << 20)
#define LARGEST_VOCABULARY_BYTES ((size_t)256 << 20)

/* Ending a batch takes about as much memory again, and what the handler keeps grows meanwhile. */
#define ROOM_PER_BATCH 2

/* Large blocks count as whole huge pages, and ending a batch takes several. */
#define ROUNDING_BYTES ((size_t)8 << 20)

/* What a sample needs once its batch ends, beside what the handler does. */
#define BYTES_PER_SAMPLE 96

/* Below this, a batch that is full from the start would end at every row. */
#define FEWEST_BATCH_ROWS 16

/* Each thread has buffers of its own. */
#define BYTES_PER_WORKER ((size_t)8 << 20)

struct Batching {
    Job *job;
    BatchPlan plan;
    Vocabulary *vocabulary; /* if the batches share one */
    int16 id_length;
    bool id_by_value;

    /* The batch at hand, if there is one. */
    Job *batch;
    Reading *reading;
    int64 n_rows;
    size_t bytes_at_start;
    bool is_full;
    Datum last_id; /* of a full batch */
};

Batching *batching_create(Job *job, BatchPlan plan)
{
    Batching *self = ALLOCATE(&job->runtime, Batching, 1);

    *self = (Batching){job, plan};
    get_typlenbyval(plan.layout->id.type, &self->id_length, &self->id_by_value);
    return self;
}

/* Creates the vocabulary that the batches share, or replaces one that has grown too large. */
static void renew_vocabulary(Batching *self)
{
    const Layout *layout = self->plan.layout;

    if (!self->plan.known || is_dense(&layout->input) || is_term_table(layout))
        return;
    if (self->vocabulary) {
        Job *memory = self->vocabulary->memory;

        /* It may double at any word, in the room that the batch leaves. */
        if (memory->heap.used <=
            Min(LARGEST_VOCABULARY_BYTES, heap_room(&memory->heap) / ROOM_PER_BATCH))
            return;
        job_delete(memory);
    }

    Job *memory = job_create_part(self->job);
    MemoryContext caller = MemoryContextSwitchTo(memory->heap.context);

    self->vocabulary = vocabulary_create(memory, layout, self->plan.text, self->plan.known);
    MemoryContextSwitchTo(caller);
}

static size_t vocabulary_bytes(const Batching *self)
{
    return self->vocabulary ? self->vocabulary->memory->heap.used : 0;
}

static void begin_batch(Batching *self)
{
    renew_vocabulary(self);
    self->n_rows = 0;
    self->batch = job_create_part(self->job);
    self->batch->progress = (Progress){0};
    self->batch->runtime.workers =
        (int)Min((size_t)self->plan.workers, 1 + heap_room(&self->batch->heap) / BYTES_PER_WORKER);
    self->bytes_at_start = vocabulary_bytes(self);

    MemoryContext caller = MemoryContextSwitchTo(self->batch->heap.context);

    self->reading =
        reading_begin(self->batch, self->plan.layout, self->plan.text, self->vocabulary);
    MemoryContextSwitchTo(caller);
}

void batching_flush(Batching *self)
{
    if (!self->batch)
        return;

    MemoryContext caller = MemoryContextSwitchTo(self->batch->heap.context);
    Dataset dataset = reading_end(self->reading, 1);

    self->plan.handler(self->plan.argument, self->batch, &dataset);
    MemoryContextSwitchTo(caller);
    job_delete(self->batch);
    self->batch = NULL;
    self->is_full = false;
}

/* A batch is full when ending it would take up the memory that is left for it. */
static bool has_filled_up(const Batching *self)
{
    size_t left = heap_room(&self->batch->heap);
    size_t most =
        self->vocabulary ? SHARING_BATCH_BYTES + vocabulary_bytes(self) : LARGEST_BATCH_BYTES;
    size_t room = Min(Min(most, self->plan.most_bytes),
                      (left - Min(left / 3, ROUNDING_BYTES)) / ROOM_PER_BATCH);
    size_t pending =
        reading_pending_bytes(self->reading) +
        (BYTES_PER_SAMPLE + self->plan.bytes_per_sample) * reading_count(self->reading);

    return self->n_rows >= FEWEST_BATCH_ROWS &&
           self->batch->heap.used + vocabulary_bytes(self) + pending >= self->bytes_at_start + room;
}

/* Ids are told apart by their text, which leaves out the padding of char(n). */
static bool is_last_id(const Batching *self, Datum id)
{
    return self->plan.layout->id.type == BPCHAROID
               ? DatumGetBool(DirectFunctionCall2Coll(bpchareq, C_COLLATION_OID, id, self->last_id))
               : datum_image_eq(id, self->last_id, self->id_by_value, self->id_length);
}

void batching_add(Batching *self, const Datum *values, const bool *nulls)
{
    /* A full batch of terms goes on until the id changes. */
    if (self->is_full &&
        (!is_term_table(self->plan.layout) || !(nulls[0] || is_last_id(self, values[0]))))
        batching_flush(self);
    if (!self->batch)
        begin_batch(self);
    reading_add(self->reading, values, nulls);
    self->n_rows++;
    if (!self->is_full && has_filled_up(self)) {
        MemoryContext caller = MemoryContextSwitchTo(self->batch->heap.context);

        self->last_id = datumCopy(values[0], self->id_by_value, self->id_length);
        self->is_full = true;
        MemoryContextSwitchTo(caller);
    }
}

bool batching_is_full(const Batching *self)
{
    return self->is_full;
}

Vocabulary *batching_swap_vocabulary(Batching *self, Vocabulary *vocabulary)
{
    Vocabulary *earlier = self->vocabulary;

    Assert(!self->batch);
    self->vocabulary = vocabulary;
    if (vocabulary)
        job_move(vocabulary->memory, self->job);
    if (vocabulary && vocabulary->lexicon)
        vocabulary->lexicon->known = self->plan.known;
    return earlier;
}
