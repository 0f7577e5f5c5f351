#include "core/linalg/standardized.h"

#include <math.h>

/* The mean squared norm of rescaled samples. Above it, fits take longer and get no better. */
#define MEAN_SQUARE 4

/* A feature that varies by less than this part of its largest value is constant. */
#define LEAST_SPREAD 1e-12

/* Values count as fractions of the largest, so that their squares neither overflow nor vanish. */
typedef struct Moments {
    double largest, weight, mean, squares;
} Moments;

typedef enum Round { FIND_LARGEST, FIND_MEAN, FIND_SQUARES, N_ROUNDS } Round;

/* Each round needs the last one's result, so the samples are gone through three times. */
static void add_sample(Round round, const Sample *sample, double weight, double total_weight,
                       Moments *features)
{
    for (int32_t i = 0; weight > 0 && i < sample->count; i++) {
        Moments *own = &features[sample_feature(sample, i)];
        double value = sample_value(sample, i);

        if (round == FIND_LARGEST) {
            own->largest = fabs(value) > own->largest ? fabs(value) : own->largest;
            own->weight += weight;
        } else if (own->largest > 0 && round == FIND_MEAN) {
            own->mean +=
                own->weight == total_weight ? weight / own->weight * (value / own->largest) : 0;
        } else if (own->largest > 0) {
            own->squares += weight * pow(value / own->largest - own->mean, 2);
        }
    }
}

/* A feature that some samples lack must keep its zeros, so only the others are centred. */
static void choose_scales(Runtime *runtime, const Matrix *matrix, const double *weights,
                          Standardized *copy)
{
    Moments *features = ALLOCATE(runtime, Moments, matrix->n_features);
    double total_weight = 0, total_squares = 0;

    for (Round round = 0; round < N_ROUNDS; round++) {
        for (int32_t j = 0; j < matrix->n_samples; j++) {
            add_sample(round, &matrix->samples[j], weights[j], total_weight, features);
            total_weight += round == FIND_LARGEST ? weights[j] : 0;
            runtime->poll(runtime);
        }
    }
    copy->centers = ALLOCATE(runtime, double, matrix->n_features);
    copy->scales = ALLOCATE(runtime, double, matrix->n_features);
    for (int32_t i = 0; i < matrix->n_features; i++) {
        double spread = sqrt(features[i].squares / features[i].weight);

        if (spread > LEAST_SPREAD && spread * features[i].largest > 1 / MAX_MAGNITUDE) {
            copy->centers[i] = features[i].mean * features[i].largest;
            copy->scales[i] = 1 / (spread * features[i].largest);
            total_squares += features[i].weight;
        }
    }
    for (int32_t i = 0; total_squares > 0 && i < matrix->n_features; i++)
        copy->scales[i] *= sqrt(MEAN_SQUARE * total_weight / total_squares);
    RELEASE(runtime, features);
}

typedef struct Copying {
    const Matrix *matrix;
    const Standardized *copy;
} Copying;

static void copy_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Copying *self = argument;
    const Standardized copy = *self->copy;

    for (int64_t j = first; j < end; j++) {
        const Sample sample = self->matrix->samples[j];
        int64_t start = copy.lines.offsets[j], count = copy.lines.offsets[j + 1] - start;
        double squares = 0;

        for (int32_t i = 0; i < count; i++) {
            Entry entry = {copy.n_features, INTERCEPT_VALUE};

            if (i < sample.count) {
                entry = (Entry){sample_feature(&sample, i), sample_value(&sample, i)};
                if (copy.scales)
                    entry.value =
                        (entry.value - copy.centers[entry.index]) * copy.scales[entry.index];
            }
            lines_set_entry(copy.lines, copy.precision, start + i, entry);
            squares += entry.value * entry.value;
        }
        copy.squares[j] = squares;
    }
}

Standardized standardized_create(Runtime *runtime, const Matrix *matrix, const double *weights,
                                 bool rescales, Precision precision)
{
    int64_t *offsets = ALLOCATE(runtime, int64_t, matrix->n_samples + 1);
    Standardized copy = {precision, matrix->n_features, .lines.offsets = offsets,
                         .squares = ALLOCATE(runtime, double, matrix->n_samples)};

    if (rescales)
        choose_scales(runtime, matrix, weights, &copy);
    for (int32_t j = 0; j < matrix->n_samples; j++)
        offsets[j + 1] = offsets[j] + (weights[j] > 0 ? matrix->samples[j].count + 1 : 0);
    copy.lines.entries =
        runtime->allocate(runtime, (size_t)offsets[matrix->n_samples], entry_size(precision));
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 2), copy_samples,
                          &(Copying){matrix, &copy});
    return copy;
}

void standardized_release(Runtime *runtime, Standardized *copy)
{
    RELEASE(runtime, copy->lines.offsets);
    RELEASE(runtime, copy->lines.entries);
    RELEASE(runtime, copy->squares);
    RELEASE(runtime, copy->centers);
    RELEASE(runtime, copy->scales);
}
