#include "core/data/subsets.h"

#include "core/data/random.h"
#include "core/data/ranking.h"

Matrix matrix_select(Runtime *runtime, const Matrix *matrix, const bool *chosen)
{
    Matrix part = {matrix->n_features, 0, matrix->dense, .only_listed = matrix->only_listed,
                   .n_tail = matrix->n_tail};
    int32_t count = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++)
        count += chosen[j];

    double *weights = matrix->weights ? ALLOCATE(runtime, double, count) : NULL;

    part.samples = ALLOCATE(runtime, Sample, count);
    part.gaps = matrix->gaps ? ALLOCATE(runtime, Sample, count) : NULL;
    part.weights = weights;
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        if (!chosen[j])
            continue;
        if (weights)
            weights[part.n_samples] = matrix->weights[j];
        if (part.gaps)
            part.gaps[part.n_samples] = matrix->gaps[j];
        part.samples[part.n_samples++] = matrix->samples[j];
    }
    return part;
}

Matrix matrix_draw(Runtime *runtime, const Matrix *matrix, int64_t wanted, uint64_t seed)
{
    bool *chosen = ALLOCATE(runtime, bool, matrix->n_samples);
    double count = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        count += chosen[j] = sample_weight(matrix, j) > 0 && sample_is_filled(&matrix->samples[j]);
        runtime->poll(runtime);
    }
    for (int32_t j = 0; j < matrix->n_samples; j++)
        chosen[j] &= random_uniform(seed, j) * count <= (double)wanted;

    Matrix part = matrix_select(runtime, matrix, chosen),
           copy = matrix_copy(runtime, &part, part.dense);

    RELEASE(runtime, chosen);
    RELEASE(runtime, part.samples);
    return copy;
}

void matrix_keep_common(Runtime *runtime, Matrix *matrix, int32_t most)
{
    int32_t *numbers = ALLOCATE(runtime, int32_t, matrix->n_features);
    Ranking commonest = ranking_create(runtime, smaller(most, matrix->n_features));

    for (const Sample *sample = matrix->samples; sample < matrix->samples + matrix->n_samples;
         sample++)
        for (int32_t i = 0; i < sample->count; i++)
            numbers[sample->entries[i].index]++;
    for (int32_t i = 0; i < matrix->n_features; i++) {
        if (numbers[i] > 1)
            ranking_offer(&commonest, numbers[i], i);
        numbers[i] = -1;
        runtime->poll(runtime);
    }
    for (int32_t place = 0; place < commonest.count; place++)
        numbers[commonest.items[place].index] = 0;
    for (int32_t i = 0, next = 0; i < matrix->n_features; i++)
        numbers[i] = numbers[i] < 0 ? -1 : next++;
    matrix_renumber(runtime, matrix, numbers);
    matrix->n_features = commonest.count + matrix->n_tail;
    RELEASE(runtime, commonest.items);
    RELEASE(runtime, numbers);
}
