#include "postgres.h"

#include "input/array_batches.h"

#include "input/compressed.h"
#include "input/numbers.h"
#include "util/arena.h"

/* A batch holds this many bytes once it is decompressed, and so does the longest array at most. */
#define BATCH_BYTES (768 << 10)
#define BYTES_PER_TASK (16 << 10)

typedef struct WaitingArray {
    int32 number, start; /* in the batch's bytes */
    double *out;         /* NULL once it is written */
} WaitingArray;

typedef struct Batch {
    char *bytes;
    WaitingArray *arrays;
    int32 length, count;
    int64_t bytes_room, arrays_room;
} Batch;

struct ArrayBatches {
    Job *job;
    ArrayHandler handler;
    void *argument;
    ArrayType *like; /* only as far as its elements */
    int32 n_elements;
    char *scratch; /* an array for each worker */
    Batch filling, running;
};

static size_t scratch_bytes(const ArrayBatches *self)
{
    return CACHELINEALIGN(VARSIZE(self->like));
}

static void end_batches(void *argument)
{
    finish_background();
}

ArrayBatches *array_batches_create(Job *job, const ArrayType *like, ArrayHandler handler,
                                   void *argument)
{
    Runtime *runtime = &job->runtime;

    if (runtime->workers == 1 || VARSIZE(like) > BATCH_BYTES || ARR_HASNULL(like) ||
        !copy_elements(ARR_ELEMTYPE(like), NULL, 0, NULL))
        return NULL;

    ArrayBatches *self = ALLOCATE(runtime, ArrayBatches, 1);

    *self = (ArrayBatches){
        job, handler, argument,
        memcpy(ALLOCATE(runtime, char, ARR_DATA_OFFSET(like)), like, ARR_DATA_OFFSET(like)),
        ArrayGetNItems(ARR_NDIM(like), ARR_DIMS(like))};
    self->scratch = runtime->allocate(runtime, runtime->workers, scratch_bytes(self));
    job_on_end(job, end_batches, NULL);
    return self;
}

bool array_batches_can_take(const ArrayBatches *self, const struct varlena *value)
{
    return VARATT_IS_COMPRESSED(value) &&
           decompressed_length(value) == (int32)VARSIZE(self->like) - VARHDRSZ;
}

static void write_arrays(void *argument, int64_t first, int64_t end, int worker)
{
    const ArrayBatches *self = argument;
    const Batch *batch = &self->running;
    char *array = self->scratch + worker * scratch_bytes(self);
    size_t header = ARR_DATA_OFFSET(self->like);

    for (WaitingArray *each = batch->arrays + first; each < batch->arrays + end; each++) {
        if (decompress((const struct varlena *)(batch->bytes + each->start), array + VARHDRSZ) &&
            memcmp(array + VARHDRSZ, VARDATA(self->like), header - VARHDRSZ) == 0 &&
            copy_elements(ARR_ELEMTYPE(self->like), array + header, self->n_elements, each->out))
            each->out = NULL;
    }
}

/* Waits for the running batch, and then starts the one that has been filled. */
static void next_batch(ArrayBatches *self)
{
    Batch done = self->running;

    finish_background();
    for (int64 i = 0; i < done.count; i++) {
        const WaitingArray *each = &done.arrays[i];

        if (each->out) {
            ArrayType *array = DatumGetArrayTypeP(PointerGetDatum(done.bytes + each->start));

            self->handler(self->argument, each->number, array);
            pfree(array);
        }
    }
    done.length = done.count = 0;
    self->running = self->filling;
    self->filling = done;
    job_begin_background(self->job, self->running.count,
                         divide_up(BYTES_PER_TASK, VARSIZE(self->like)), write_arrays, self);
}

void array_batches_add(ArrayBatches *self, int32 number, const struct varlena *value, double *out)
{
    Runtime *runtime = &self->job->runtime;
    Batch *batch = &self->filling;

    if ((batch->count + 1) * (int64)VARSIZE(self->like) > BATCH_BYTES)
        next_batch(self);
    RESERVE(runtime, batch->bytes, batch->bytes_room, batch->length + (int64)VARSIZE(value));
    RESERVE(runtime, batch->arrays, batch->arrays_room, batch->count + 1);
    memcpy(batch->bytes + batch->length, value, VARSIZE(value));
    batch->arrays[batch->count] = (WaitingArray){number, batch->length};
    batch->arrays[batch->count++].out = out;
    batch->length += (int32)INTALIGN(VARSIZE(value));
}

void array_batches_finish(ArrayBatches *self)
{
    next_batch(self);
    next_batch(self);
    finish_background();

    void *blocks[] = {self->filling.bytes, self->filling.arrays, self->running.bytes,
                      self->running.arrays, self->scratch};

    for (size_t i = 0; i < lengthof(blocks); i++)
        RELEASE(&self->job->runtime, blocks[i]);
}
