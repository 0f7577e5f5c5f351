#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/exponential.h"
#include "core/data/ranking.h"
#include "input/pruning.h"
#include "input/weighting.h"
#include "model/checks.h"
#include "util/utf8.h"

/* Pieces outnumber their words, so with them each part of a text is scaled by itself, to these. */
static const double part_norms[N_TEXT_PARTS] = {
    [PART_WORDS] = 1, [PART_PAIRS] = 0.7, [PART_PIECES] = 1};

static void take_rules(Runtime *runtime, const Rules *rules, const char *const *names,
                       Weights *weights)
{
    uint8 *parts = rules->text.pieces ? ALLOCATE(runtime, uint8, weights->n_features) : NULL;

    for (int32 i = 0; parts && i < weights->n_features; i++)
        parts[i] = text_part(&rules->text, names[i]);
    weights->parts = parts;
    weights->by_libm = rules->text.reader == 1;
}

Weights known_weights(Runtime *runtime, const Rules *rules, const char *const *names, int32 count,
                      double *idf)
{
    Weights weights = {rules->input, count, .idf = idf};

    take_rules(runtime, rules, names, &weights);
    return weights;
}

double *matrix_count_samples(Runtime *runtime, const Matrix *matrix)
{
    double *counts = ALLOCATE(runtime, double, matrix->n_features);

    for (int32 j = 0; j < matrix->n_samples; j++) {
        const Sample sample = matrix->samples[j];
        double weight = sample_weight(matrix, j);

        for (int32 i = 0; sample.values && i < sample.count; i++)
            counts[i] += sample.values[i] != 0 ? weight : 0;
        for (int32 i = 0; sample.entries && i < sample.count; i++)
            counts[sample.entries[i].index] += weight;
        CHECK_FOR_INTERRUPTS();
    }
    return counts;
}

Weights dataset_weigh(Job *job, Dataset *dataset, const Rules *rules, Pruning pruning,
                      double *counts, double total_weight)
{
    Runtime *runtime = &job->runtime;
    Matrix *matrix = &dataset->matrix;
    Weights weights = {.n_features = matrix->n_features, .total_weight = total_weight};

    Assert(dataset->state == DATASET_TIDY);
    dataset->state = DATASET_WEIGHTED;
    if (!matrix->dense)
        dataset_prune(job, dataset, rules, pruning, counts, &weights);
    weights.counts = memcpy(ALLOCATE(runtime, double, weights.n_features), counts,
                            sizeof(double) * weights.n_features);

    if (is_weighted(&rules->input)) {
        weights.idf = ALLOCATE(runtime, double, weights.n_features);
        for (int32 i = 0; i < weights.n_features; i++)
            weights.idf[i] =
                fmax(1, fmin(LARGEST_IDF, log((1 + total_weight) / (1 + counts[i])) + 1));
    }
    take_rules(runtime, rules, dataset->feature_names, &weights);
    weights.input =
        lone_block(runtime, (InputBlock){rules->input.items->kind, rules->input.items->weighting, 0,
                                         weights.n_features, dataset->shape});
    matrix_apply_weights(runtime, matrix, &weights);
    return weights;
}

#define SMALL_COUNTS 64

typedef struct Weighing {
    Matrix *matrix;
    bool logarithmic, by_libm;
    const double *idf;
    const uint8 *parts;
    double logarithms[SMALL_COUNTS]; /* 1 + ln of each count, for a large matrix */
    int n_logarithms;
} Weighing;

/* Brings the words, the pairs and the pieces of a text each to their own norm. */
static void scale_parts(Sample sample, const uint8 *parts)
{
    double of_words = 0, of_pairs = 0, of_pieces = 0;

    /* The sums stay in registers, since neighbours in the sample are mostly of one part. */
    for (const Entry *each = sample.entries; each < sample.entries + sample.count; each++) {
        double square = each->value * each->value;

        of_words += square * (parts[each->index] == PART_WORDS);
        of_pairs += square * (parts[each->index] == PART_PAIRS);
        of_pieces += square * (parts[each->index] == PART_PIECES);
    }

    double scales[N_TEXT_PARTS] = {of_words, of_pairs, of_pieces};

    for (int part = 0; part < N_TEXT_PARTS; part++)
        scales[part] = scales[part] > 0 ? part_norms[part] / sqrt(scales[part]) : 0;
    for (Entry *each = sample.entries; each < sample.entries + sample.count; each++)
        each->value *= scales[parts[each->index]];
}

static inline double logarithmic_value(const Weighing *self, double value)
{
    if (value >= 0 && value < self->n_logarithms && value == (int)value)
        return self->logarithms[(int)value];
    return value > 1 ? 1 + (self->by_libm ? log(value) : logarithm(value)) : value;
}

/* Multiplies each value by its feature's idf, and brings the sample to unit norm. */
static void weigh_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Weighing self = *(const Weighing *)argument;

    for (int64_t j = first; j < end; j++) {
        Sample sample = self.matrix->samples[j];

        for (int32 i = 0; i < sample.count; i++) {
            double value = sample_value(&sample, i);

            if (self.logarithmic)
                value = logarithmic_value(&self, value);
            sample_set_value(&sample, i, value * self.idf[sample_feature(&sample, i)]);
        }
        if (self.parts)
            scale_parts(sample, self.parts);

        double norm = sample_norm(&sample);

        for (int32 i = 0; norm > 0 && i < sample.count; i++)
            sample_set_value(&sample, i, sample_value(&sample, i) / norm);
    }
}

void matrix_apply_weights(Runtime *runtime, Matrix *matrix, const Weights *weights)
{
    if (weights->numbers)
        matrix_renumber(runtime, matrix, weights->numbers);
    matrix->n_features = weights->n_features;
    if (!weights->idf)
        return;

    Weighing self = {matrix, weights->input.items->weighting == WEIGHTING_LOG_TFIDF,
                     weights->by_libm, weights->idf, weights->parts};

    for (int count = 0; matrix->n_samples > SMALL_COUNTS && count < SMALL_COUNTS; count++)
        self.logarithms[count] = logarithmic_value(&self, count);
    self.n_logarithms = matrix->n_samples > SMALL_COUNTS ? SMALL_COUNTS : 0;
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 8), weigh_samples,
                          &self);
}
