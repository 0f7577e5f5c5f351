#include "core/project/products.h"

#include "core/kernels/kernels.h"
#include <string.h>

#define MAX_BATCH 96
#define PREFETCHED_ROWS 64
/* Multiply-adds in a batch's product with the basis. */
#define BATCH_WORK (INT64_C(1) << 23)

int product_batch_size(const Matrix *matrix, int rank)
{
    int64_t affordable = matrix_grain(matrix, rank) * (BATCH_WORK / TASK_WORK);

    return (int)larger(1, smaller(matrix->n_samples, smaller(MAX_BATCH, affordable)));
}

/* Dense samples go in runs, which share each load of W. */
void multiply_samples(const Runtime *runtime, const Factor *basis, const Sample *samples, int count,
                      double *products)
{
    const Kernels *kernels = &runtime->kernels[DOUBLE];
    const void *run[MAX_BATCH];

    for (int j = 0; j < count && !runtime->cancelled();) {
        double *out = products + (int64_t)j * basis->stride;
        int length = 0;

        while (j < count && samples[j].values && samples[j].count > 0)
            run[length++] = samples[j++].values;
        if (length > 0) {
            kernels->dense_product(&(DenseProduct){.left = run,
                                                   .rows = length,
                                                   .depth = basis->count,
                                                   .right = basis->values,
                                                   .out = out,
                                                   .width = basis->stride,
                                                   .stride = basis->stride});
        } else {
            /* A short sample's rows are all far apart, and its product too brief to hide that. */
            for (int32_t i = 0; j + 1 < count && samples[j + 1].entries &&
                                i < smaller(PREFETCHED_ROWS, samples[j + 1].count);
                 i++)
                factor_prefetch(basis, samples[j + 1].entries[i].index);
            kernels->sparse_product(
                &(SparseProduct){.offsets = (const int64_t[]){0, samples[j].count},
                                 .entries = samples[j].entries,
                                 .rows = 1,
                                 .right = basis->values,
                                 .out = out,
                                 .stride = basis->stride});
            j++;
        }
    }
}

/* Tails are widened to double precision in pieces of this size, which stay in the cache. */
#define TAILS_AT_ONCE 12
#define TAIL_DEPTH 128

void add_tail_products(const Runtime *runtime, const Factor *basis, const Sample *samples,
                       int count, double *products)
{
    double widened[TAILS_AT_ONCE][TAIL_DEPTH];
    const void *run[TAILS_AT_ONCE];

    for (int j = 0, length; j < count && !runtime->cancelled(); j += (int)larger(1, length)) {
        int32_t width = samples[j].tail ? samples[j].tail->count : 0;

        for (length = 0; length < TAILS_AT_ONCE && j + length < count && samples[j + length].tail;
             length++)
            run[length] = widened[length];
        for (int32_t done = 0; done < width; done += TAIL_DEPTH) {
            int32_t depth = (int32_t)smaller(TAIL_DEPTH, width - done);

            for (int r = 0; r < length; r++)
                for (int32_t i = 0; i < depth; i++)
                    widened[r][i] = samples[j + r].tail->values[done + i];
            runtime->kernels[DOUBLE].dense_product(
                &(DenseProduct){.left = run,
                                .rows = length,
                                .depth = depth,
                                .right = factor_row(basis, basis->count - width + done),
                                .out = products + (int64_t)j * basis->stride,
                                .width = basis->stride,
                                .stride = basis->stride,
                                .adds = true});
        }
    }
}

typedef struct Multiplying {
    const Runtime *runtime;
    const Factor *weights;
    const Sample *samples;
    FinishScores finish;
    const void *argument;
    Factor scores;
    double *familiarities;
    Factor of_tails; /* a batch of rows for each worker, if the matrix has tails */
} Multiplying;

static void score_batch(void *argument, int64_t first, int64_t end, int worker)
{
    const Multiplying *self = argument;

    multiply_samples(self->runtime, self->weights, self->samples + first, (int)(end - first),
                     factor_row(&self->scores, first));
    double *of_tails =
        self->of_tails.count > 0
            ? factor_row(&self->of_tails, self->scores.count > 1 ? (int64_t)worker * MAX_BATCH : 0)
            : NULL;

    if (of_tails) {
        memset(of_tails, 0, sizeof(double) * (end - first) * self->scores.stride);
        add_tail_products(self->runtime, self->weights, self->samples + first, (int)(end - first),
                          of_tails);
    }
    for (int64_t j = first; j < end; j++)
        self->familiarities[j] = self->finish(
            self->argument, &self->samples[j], factor_row(&self->scores, j),
            of_tails && self->samples[j].tail ? of_tails + (j - first) * self->scores.stride
                                              : NULL);
}

Projection scores_of_products(Runtime *runtime, const Factor *weights, const Matrix *matrix,
                              FinishScores finish, const void *argument)
{
    Multiplying self = {runtime,
                        weights,
                        matrix->samples,
                        finish,
                        argument,
                        factor_create(runtime, matrix->n_samples, weights->rank, DOUBLE),
                        ALLOCATE(runtime, double, matrix->n_samples)};

    assert(matrix->n_features == weights->count);
    if (matrix->n_tail > 0)
        self.of_tails =
            factor_create(runtime, matrix->n_samples > 1 ? MAX_BATCH * runtime->workers : 1,
                          weights->rank, DOUBLE);
    runtime->parallel_for(runtime, matrix->n_samples, product_batch_size(matrix, weights->rank),
                          score_batch, &self);
    factor_release(runtime, &self.of_tails);
    return (Projection){self.scores, .familiarities = self.familiarities};
}
