/*
 * Decompresses a source's arrays on the other threads, while the backend fetches the next ones.
 * That is for arrays that are laid out as an earlier one was, so that their size is known.
 */
#pragma once

#include "utils/array.h"

#include "host/job.h"

typedef struct ArrayBatches ArrayBatches;

/* The backend reads an array by this if it turns out to be laid out in another way. */
typedef void (*ArrayHandler)(void *argument, int32 number, ArrayType *array);

/* Returns NULL if tasks cannot read arrays like this one. */
ArrayBatches *array_batches_create(Job *job, const ArrayType *like, ArrayHandler handler,
                                   void *argument);

/* The value is as fetch_compressed gives it. */
bool array_batches_can_take(const ArrayBatches *self, const struct varlena *value);
void array_batches_add(ArrayBatches *self, int32 number, const struct varlena *value, double *out);

/* Only now has every array been written out. */
void array_batches_finish(ArrayBatches *self);
