#include "core/families/mixture/embeddings.h"

#include <string.h>

#include "core/linalg/gram.h"

typedef struct Gathering {
    const Sample *samples;
    const Factor *rows;
} Gathering;

static void gather_tails(void *argument, int64_t first, int64_t end, int worker)
{
    const Gathering *self = argument;

    for (int64_t j = first; j < end; j++)
        if (self->samples[j].tail)
            memcpy(factor_row(self->rows, j), self->samples[j].tail->values,
                   sizeof(float) * self->rows->rank);
}

Embeddings *embeddings_create(Runtime *runtime, const Matrix *matrix, int rank)
{
    Embeddings *self = ALLOCATE(runtime, Embeddings, 1);

    self->operand =
        (Operand){SINGLE,
                  {[FEATURES] = matrix->n_tail, [SAMPLES] = matrix->n_samples},
                  .dense = factor_create(runtime, matrix->n_samples, matrix->n_tail, SINGLE),
                  .n_stored = (int64_t)matrix->n_samples * matrix->n_tail,
                  .unit = 1};
    runtime->parallel_for(runtime, matrix->n_samples, grain_for(matrix->n_tail), gather_tails,
                          &(Gathering){matrix->samples, &self->operand.dense});
    runtime->acquire_blas(runtime);
    self->blocks = blocks_create(runtime, &self->operand, rank);
    return self;
}

void embeddings_release(Runtime *runtime, Embeddings *self)
{
    blocks_release(self->blocks);
    operand_release(runtime, &self->operand);
    RELEASE(runtime, self);
}

void set_lengths(Runtime *runtime, const Factor *factor, double length)
{
    double multipliers[MAX_RANK];

    component_norms(runtime, factor, multipliers);
    for (int c = 0; c < factor->rank; c++)
        multipliers[c] = multipliers[c] > 1e-30 ? length / multipliers[c] : 0;
    factor_scale(runtime, factor, multipliers);
}
