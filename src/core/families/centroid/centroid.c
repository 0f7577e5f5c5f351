/*
 * Non-negative centroid reduction.
 *
 * Objective: ½‖A − WH‖² over H ≥ 0, where column c of W is the mean of the samples of class c.
 * Step:      none; projecting the samples gives H.
 * Storage:   one row per feature, in double precision.
 * Cost:      nnz additions.
 */
#include "core/families/centroid/centroid.h"
#include <string.h>

void centroid_add(Runtime *runtime, const Matrix *matrix, const int32_t *labels, const Factor *sums,
                  double *sizes)
{
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample sample = matrix->samples[j];

        if (labels[j] == NO_LABEL)
            continue;
        assert(labels[j] >= 0 && labels[j] < sums->rank);
        sizes[labels[j]] += sample_weight(matrix, j);
        for (int32_t i = 0; i < sample.count; i++)
            ((double *)factor_row(sums, sample_feature(&sample, i)))[labels[j]] +=
                sample_weight(matrix, j) * sample_value(&sample, i);
        runtime->poll(runtime);
    }
}

Basis centroid_of_sums(Runtime *runtime, Factor sums, const double *sizes)
{
    double divisors[MAX_RANK];

    for (int c = 0; c < sums.rank; c++)
        divisors[c] = sizes[c] > 0 ? sizes[c] : 1;
    factor_divide(runtime, &sums, divisors);

    Basis basis = basis_from_weights(runtime, sums);

    basis.learned.sizes =
        memcpy(ALLOCATE(runtime, double, sums.rank), sizes, sizeof(double) * sums.rank);
    return basis;
}

Basis centroid_basis(Runtime *runtime, const Matrix *matrix, const int32_t *labels, int n_labels)
{
    Factor sums = factor_create(runtime, matrix->n_features, n_labels, DOUBLE);
    double sizes[MAX_RANK] = {0};

    centroid_add(runtime, matrix, labels, &sums, sizes);
    return centroid_of_sums(runtime, sums, sizes);
}
