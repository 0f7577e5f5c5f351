#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/exponential.h"
#include "core/data/ranking.h"
#include "input/pruning.h"
#include "input/weighting.h"
#include "model/checks.h"
#include "util/utf8.h"

enum { BLOCK_OF_WORDS, BLOCK_OF_PAIRS, BLOCK_OF_PIECES, N_BLOCKS };

static const double block_norms[N_BLOCKS] = {1, 0.7, 1};

const uint8 *feature_blocks(Runtime *runtime, const TextRules *text, const char *const *names,
                            int32 count)
{
    uint8 *blocks = text->pieces ? ALLOCATE(runtime, uint8, count) : NULL;

    for (int32 i = 0; blocks && i < count; i++)
        blocks[i] = is_piece(text, names[i]) ? BLOCK_OF_PIECES
                    : strchr(names[i], ' ')  ? BLOCK_OF_PAIRS
                                             : BLOCK_OF_WORDS;
    return blocks;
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
    Weights weights = {rules->weighting, matrix->n_features, .total_weight = total_weight,
                       .by_libm = rules->text.reader == 1};

    Assert(dataset->state == DATASET_TIDY);
    dataset->state = DATASET_WEIGHTED;
    if (!matrix->dense)
        dataset_prune(job, dataset, rules, pruning, counts, &weights);
    weights.counts = memcpy(ALLOCATE(runtime, double, weights.n_features), counts,
                            sizeof(double) * weights.n_features);

    if (rules->weighting != WEIGHTING_NONE) {
        weights.idf = ALLOCATE(runtime, double, weights.n_features);
        for (int32 i = 0; i < weights.n_features; i++)
            weights.idf[i] =
                fmax(1, fmin(LARGEST_IDF, log((1 + total_weight) / (1 + counts[i])) + 1));
    }
    weights.blocks =
        feature_blocks(runtime, &rules->text, dataset->feature_names, weights.n_features);
    matrix_apply_weights(runtime, matrix, &weights);
    return weights;
}

#define SMALL_COUNTS 64

typedef struct Weighing {
    Matrix *matrix;
    bool logarithmic, by_libm;
    const double *idf;
    const uint8 *blocks;
    double logarithms[SMALL_COUNTS]; /* 1 + ln of each count, for a large matrix */
    int n_logarithms;
} Weighing;

static void scale_blocks(Sample sample, const uint8 *blocks)
{
    double of_words = 0, of_pairs = 0, of_pieces = 0;

    /* The sums stay in registers, since neighbours in the sample are mostly of one block. */
    for (const Entry *each = sample.entries; each < sample.entries + sample.count; each++) {
        double square = each->value * each->value;

        of_words += square * (blocks[each->index] == BLOCK_OF_WORDS);
        of_pairs += square * (blocks[each->index] == BLOCK_OF_PAIRS);
        of_pieces += square * (blocks[each->index] == BLOCK_OF_PIECES);
    }

    double scales[N_BLOCKS] = {of_words, of_pairs, of_pieces};

    for (int block = 0; block < N_BLOCKS; block++)
        scales[block] = scales[block] > 0 ? block_norms[block] / sqrt(scales[block]) : 0;
    for (Entry *each = sample.entries; each < sample.entries + sample.count; each++)
        each->value *= scales[blocks[each->index]];
}

static inline double logarithmic_value(const Weighing *self, double value)
{
    if (value >= 0 && value < self->n_logarithms && value == (int)value)
        return self->logarithms[(int)value];
    return value > 1 ? 1 + (self->by_libm ? log(value) : logarithm(value)) : value;
}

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
        if (self.blocks)
            scale_blocks(sample, self.blocks);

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

    Weighing self = {
        matrix,          weights->weighting == WEIGHTING_LOG_TFIDF, weights->by_libm, weights->idf,
        weights->blocks,
    };

    for (int count = 0; matrix->n_samples > SMALL_COUNTS && count < SMALL_COUNTS; count++)
        self.logarithms[count] = logarithmic_value(&self, count);
    self.n_logarithms = matrix->n_samples > SMALL_COUNTS ? SMALL_COUNTS : 0;
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 8), weigh_samples,
                          &self);
}
