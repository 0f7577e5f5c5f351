#include "core/solve/ncw.h"

#include <math.h>

static void add_totals(Runtime *runtime, const Matrix *matrix, double *totals)
{
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample sample = matrix->samples[j];

        for (int32_t i = 0; i < sample.count; i++)
            totals[sample_feature(&sample, i)] +=
                sample_weight(matrix, j) * sample_value(&sample, i);
        runtime->poll(runtime);
    }
}

double ncw_divisor(const Sample *sample, const double *totals)
{
    double norm = sample_norm(sample), degree = 0;

    /* Over the norm, so that it neither overflows nor vanishes. */
    for (int32_t i = 0; norm > 0 && i < sample->count; i++)
        degree += sample_value(sample, i) / norm * totals[sample_feature(sample, i)];
    return degree > 0 ? sqrt(degree) * sqrt(norm) : 1;
}

double *sample_divisors(Runtime *runtime, const Matrix *matrix, bool ncw, Loss loss)
{
    if (!ncw && !matrix->weights)
        return NULL;

    double *totals = ncw ? ALLOCATE(runtime, double, matrix->n_features) : NULL;
    double *divisors = ALLOCATE(runtime, double, matrix->n_samples);

    if (ncw)
        add_totals(runtime, matrix, totals);
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        double weight = sample_weight(matrix, j);

        /* A squared error grows with the square of a sample's scale, and a divergence with it. */
        divisors[j] = (ncw ? ncw_divisor(&matrix->samples[j], totals) : 1) /
                      (loss == LOSS_KL ? weight : sqrt(weight));
        runtime->poll(runtime);
    }
    RELEASE(runtime, totals);
    return divisors;
}

Matrix matrix_divided(Runtime *runtime, const Matrix *matrix, const double *divisors)
{
    Matrix copy = matrix_copy(runtime, matrix, matrix->dense);

    copy.weights = NULL;

    for (int32_t j = 0; j < copy.n_samples; j++) {
        Sample sample = copy.samples[j];

        for (int32_t i = 0; i < sample.count; i++)
            sample_set_value(&sample, i, sample_value(&sample, i) / divisors[j]);
        runtime->poll(runtime);
    }
    return copy;
}
