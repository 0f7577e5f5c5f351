#include "core/project/products.h"

#include "core/kernels/kernels.h"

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

typedef struct Multiplying {
    const Runtime *runtime;
    const Factor *weights;
    const Sample *samples;
    FinishScores finish;
    const void *argument;
    Factor scores;
    double *familiarities;
} Multiplying;

static void score_batch(void *argument, int64_t first, int64_t end, int worker)
{
    const Multiplying *self = argument;

    multiply_samples(self->runtime, self->weights, self->samples + first, (int)(end - first),
                     factor_row(&self->scores, first));
    for (int64_t j = first; j < end; j++)
        self->familiarities[j] =
            self->finish(self->argument, &self->samples[j], factor_row(&self->scores, j));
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
    runtime->parallel_for(runtime, matrix->n_samples, product_batch_size(matrix, weights->rank),
                          score_batch, &self);
    return (Projection){self.scores, .familiarities = self.familiarities};
}
