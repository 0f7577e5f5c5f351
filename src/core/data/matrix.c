#include "core/data/matrix.h"

#include <math.h>
#include <string.h>

static double largest_magnitude(const Sample *sample)
{
    double largest = 0;

    for (int32_t i = 0; i < sample->count; i++) {
        double magnitude = fabs(sample_value(sample, i));

        largest = magnitude > largest ? magnitude : largest;
    }
    return largest;
}

/* Weighted tails are far from the limits of single precision, which is several times as fast. */
static double tail_squares(const Tail *tail)
{
    float sums[16] = {0}, total = 0;
    int32_t i = 0;

    for (; i + 16 <= tail->count; i += 16)
        for (int lane = 0; lane < 16; lane++)
            sums[lane] += tail->values[i + lane] * tail->values[i + lane];
    for (; i < tail->count; i++)
        total += tail->values[i] * tail->values[i];
    for (int lane = 0; lane < 16; lane++)
        total += sums[lane];
    return total;
}

double tail_norm(const Sample *sample)
{
    return sample->tail ? sqrt(tail_squares(sample->tail)) : 0;
}

static double sum_of_squares(const Sample *sample)
{
    /* Four sums, so that each addition need not wait for the last. */
    double sums[4] = {0};
    int32_t i = 0;

    for (; i + 4 <= sample->count; i += 4) {
        sample_prefetch(sample, i);
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += sample_value(sample, i + lane) * sample_value(sample, i + lane);
    }
    for (; i < sample->count; i++)
        sums[0] += sample_value(sample, i) * sample_value(sample, i);
    if (sample->tail)
        sums[0] += tail_squares(sample->tail);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

double sample_norm(const Sample *sample)
{
    double sum = sum_of_squares(sample);

    if (sum > 1e-250 && sum < 1e250)
        return sqrt(sum);

    double largest = largest_magnitude(sample);

    if (largest == 0)
        return 0;
    sum = 0;
    for (int32_t i = 0; i < sample->count; i++) {
        double scaled = sample_value(sample, i) / largest;

        sum += scaled * scaled;
    }
    return largest * sqrt(sum);
}

double vector_norm(const double *values, int32_t count)
{
    return sample_norm(&(Sample){.values = (double *)values, .count = count});
}

bool sample_is_filled(const Sample *sample)
{
    for (int32_t i = 0; i < sample->count; i++)
        if (sample_value(sample, i) != 0)
            return true;
    return tail_norm(sample) > 0;
}

void sample_renumber(Sample *sample, const int32_t *numbers)
{
    Entry *entries = sample->entries;
    int32_t count = sample->count, kept = 0;

    for (int32_t i = 0; i < count; i++) {
        Entry entry = entries[i];

        prefetch_stream(entries + i);
        entry.index = numbers ? numbers[entry.index] : entry.index;
        entries[kept] = entry;
        kept += entry.index >= 0;
    }
    sample->count = kept;
}

typedef struct Renumbering {
    Sample *samples;
    const int32_t *numbers;
} Renumbering;

static void renumber_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Renumbering *self = argument;

    for (int64_t j = first; j < end; j++)
        sample_renumber(&self->samples[j], self->numbers);
}

void matrix_renumber(Runtime *runtime, Matrix *matrix, const int32_t *numbers)
{
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 2), renumber_samples,
                          &(Renumbering){matrix->samples, numbers});
    if (matrix->gaps)
        matrix_renumber(runtime, &(Matrix){.n_samples = matrix->n_samples, .samples = matrix->gaps},
                        numbers);
}

int64_t matrix_stored(const Matrix *matrix)
{
    int64_t stored = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++)
        stored += matrix->samples[j].count;
    return stored;
}

double matrix_total_weight(const Matrix *matrix)
{
    double total = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++)
        total += sample_weight(matrix, j);
    return total;
}

double matrix_least_weight(const Matrix *matrix)
{
    double least = INFINITY;

    for (int32_t j = 0; j < matrix->n_samples; j++)
        least = sample_weight(matrix, j) > 0 ? fmin(least, sample_weight(matrix, j)) : least;
    return least;
}

int64_t matrix_grain(const Matrix *matrix, int64_t value_work)
{
    return grain_for((matrix_stored(matrix) / larger(1, matrix->n_samples) + matrix->n_tail + 1) *
                     value_work);
}

typedef struct Summarizing {
    const Matrix *matrix;
    int64_t grain;
    MatrixSummary *parts;
} Summarizing;

/* Several sums take turns, so that each addition need not wait for the last. */
#define LANES 4

static inline void add_magnitude(double value, double *sum, double *largest, double *n_nonzeros)
{
    *sum += fabs(value);
    *largest = fabs(value) > *largest ? fabs(value) : *largest;
    *n_nonzeros += value != 0;
}

static void summarize_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Summarizing *self = argument;
    MatrixSummary part = {0};

    for (int64_t j = first; j < end; j++) {
        const Sample *sample = &self->matrix->samples[j];
        double norm = sample_norm(sample), sums[LANES] = {0}, largest[LANES] = {0},
               counts[LANES] = {0}, sum = 0;
        int32_t nonzeros = 0, i = 0;

        for (; i + LANES <= sample->count; i += LANES)
            for (int lane = 0; lane < LANES; lane++)
                add_magnitude(sample_value(sample, i + lane), &sums[lane], &largest[lane],
                              &counts[lane]);
        for (; i < sample->count; i++)
            add_magnitude(sample_value(sample, i), sums, largest, counts);
        for (int lane = 0; lane < LANES; lane++) {
            nonzeros += (int32_t)counts[lane];
            sum += sums[lane];
            part.largest = largest[lane] > part.largest ? largest[lane] : part.largest;
        }
        if (sample->tail) {
            for (i = 0; i < sample->tail->count; i++)
                nonzeros += sample->tail->values[i] != 0;
            part.largest = fmax(part.largest, tail_norm(sample));
        }
        part.n_nonzeros += nonzeros;
        part.n_empty_samples += nonzeros == 0;
        part.sum += sample_weight(self->matrix, j) * sum;
        part.norm = hypot(part.norm, sqrt(sample_weight(self->matrix, j)) * norm);
    }
    self->parts[first / self->grain] = part;
}

MatrixSummary matrix_summarize(Runtime *runtime, const Matrix *matrix)
{
    Summarizing self = {.matrix = matrix, .grain = matrix_grain(matrix, 2)};
    int64_t n_parts = divide_up(matrix->n_samples, self.grain);
    MatrixSummary whole = {0};

    self.parts = ALLOCATE(runtime, MatrixSummary, n_parts);
    runtime->parallel_for(runtime, matrix->n_samples, self.grain, summarize_samples, &self);
    for (int64_t p = 0; p < n_parts; p++) {
        whole.n_nonzeros += self.parts[p].n_nonzeros;
        whole.n_empty_samples += self.parts[p].n_empty_samples;
        whole.largest = fmax(whole.largest, self.parts[p].largest);
        whole.sum += self.parts[p].sum;
        whole.norm = hypot(whole.norm, self.parts[p].norm);
    }
    RELEASE(runtime, self.parts);
    return whole;
}

Sample sample_copy(Runtime *runtime, Sample sample)
{
    Entry *entries = ALLOCATE(runtime, Entry, sample.count);

    for (int32_t i = 0; i < sample.count; i++)
        entries[i] = sample.entries[i];
    sample.entries = entries;
    return sample;
}

Matrix matrix_copy(Runtime *runtime, const Matrix *matrix, bool dense)
{
    Matrix copy = *matrix;
    int64_t n_stored = matrix_stored(matrix);
    double *values = dense ? ALLOCATE(runtime, double, n_stored) : NULL;
    Entry *entries = dense ? NULL : ALLOCATE(runtime, Entry, n_stored);

    copy.dense = dense;
    copy.samples = ALLOCATE(runtime, Sample, matrix->n_samples);
    for (int64_t j = 0, next = 0; j < matrix->n_samples; next += copy.samples[j++].count) {
        const Sample given = matrix->samples[j];
        Sample own = {entries ? entries + next : NULL, values ? values + next : NULL,
                      .unknown = given.unknown, .tail = given.tail};

        for (int32_t i = 0; i < given.count; i++) {
            if (own.values)
                own.values[own.count++] = sample_value(&given, i);
            else if (own.entries && (!matrix->dense || sample_value(&given, i) != 0))
                own.entries[own.count++] =
                    (Entry){sample_feature(&given, i), sample_value(&given, i)};
        }
        copy.samples[j] = own;
        runtime->poll(runtime);
    }
    return copy;
}

void matrix_copy_tails(Runtime *runtime, const Matrix *matrix)
{
    size_t size = tail_size(matrix->n_tail);
    char *room = matrix->n_tail > 0 ? runtime->allocate(runtime, matrix->n_samples, size) : NULL;

    for (int32_t j = 0; room && j < matrix->n_samples; j++)
        if (matrix->samples[j].tail)
            matrix->samples[j].tail = memcpy(room + j * size, matrix->samples[j].tail, size);
}

void matrix_copy_release(Runtime *runtime, Matrix *copy)
{
    assert(copy->n_samples > 0);
    RELEASE(runtime, copy->samples->entries);
    RELEASE(runtime, copy->samples->values);
    RELEASE(runtime, copy->samples);
}
