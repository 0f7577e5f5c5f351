#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/ranking.h"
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

static void refuse_no_words(const DroppedWords *words, const char *language, Pruning pruning,
                            int64 rare, int32 common)
{
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("no words are left to fit"),
            errdetail("The documents had " INT64_FORMAT " stop words of language %s, " INT64_FORMAT
                      " words from stop_words, " INT64_FORMAT " numbers and " INT64_FORMAT
                      " overlong words. Of the " INT64_FORMAT
                      " distinct other words, min_df = " INT64_FORMAT " removed " INT64_FORMAT
                      ", and max_df = %g removed %d.",
                      words->stop_words, language, words->listed, words->numbers, words->too_long,
                      rare + common, pruning.min_df, rare, pruning.max_df, common),
            rare + common > 0 ? errhint("Lower min_df, or raise max_df.")
                              : errhint("Markup and URLs do not count as words. The language "
                                        "\"simple\" has no stop words."));
}

static void refuse_no_features(Pruning pruning, int32 absent, int32 rare, int32 common)
{
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("no features are left to fit"),
            errdetail("Of %d features, %d were always zero, min_df = " INT64_FORMAT
                      " removed %d, and max_df = %g removed %d.",
                      absent + rare + common, absent, pruning.min_df, rare, pruning.max_df, common),
            rare + common > 0 ? errhint("Lower min_df, or raise max_df.")
                              : errhint("Check that the source returns values other than zero."));
}

static bool is_kept(const Lexicon *keeper, const Dataset *dataset, int32 feature)
{
    return keeper && lexicon_always_keeps(keeper, dataset->feature_names[feature]);
}

/* Leaves a count above 0 only to the features that stay. */
static void choose_features(Job *job, const Dataset *dataset, const Rules *rules, Pruning pruning,
                            double *counts, double total_weight)
{
    Runtime *runtime = &job->runtime;
    const Matrix *matrix = &dataset->matrix;
    const Lexicon *keeper =
        rules->text.keep_words.count > 0 ? lexicon_create(job, &rules->text, true) : NULL;
    int32 absent = 0, rare = 0, common = 0;

    for (int32 i = 0; i < matrix->n_features; i++) {
        if (counts[i] > 0 && is_kept(keeper, dataset, i))
            continue;

        /* As a quotient, 29 of 100 samples is exactly 0.29. */
        bool is_common = counts[i] / total_weight > pruning.max_df;
        bool is_rare = pruning.min_df > 1 ? counts[i] < (double)pruning.min_df : counts[i] == 0;

        absent += counts[i] == 0;
        rare += is_rare && counts[i] > 0;
        common += is_common && !is_rare;
        counts[i] = is_rare || is_common ? 0 : counts[i];
    }

    int32 left = matrix->n_features - absent - rare - common;

    if (left == 0 && dataset->kind == KIND_DOCUMENT)
        refuse_no_words(&dataset->words, from_utf8(rules->text.language), pruning,
                        rare + dataset->words.rare, common);
    if (left == 0)
        refuse_no_features(pruning, absent, rare, common);
    if (pruning.max_features == 0 || left <= pruning.max_features)
        return;

    Ranking commonest = ranking_create(runtime, pruning.max_features);

    for (int32 i = 0; i < matrix->n_features; i++) {
        if (counts[i] > 0)
            ranking_offer(&commonest, is_kept(keeper, dataset, i) ? INFINITY : counts[i], i);
        counts[i] = -counts[i];
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; i < commonest.count; i++)
        counts[commonest.items[i].index] *= -1;
    RELEASE(runtime, commonest.items);
}

/* Closes the gaps that the other features leave. */
static void drop_features(Runtime *runtime, Dataset *dataset, double *counts, Weights *weights)
{
    Matrix *matrix = &dataset->matrix;
    int32 *numbers = ALLOCATE(runtime, int32, matrix->n_features), kept = 0;

    for (int32 i = 0; i < matrix->n_features; i++) {
        numbers[i] = counts[i] > 0 ? kept : NOT_FOUND;
        if (counts[i] > 0) {
            dataset->feature_names[kept] = dataset->feature_names[i];
            if (dataset->displays)
                dataset->displays[kept] = dataset->displays[i];
            counts[kept++] = counts[i];
        }
    }
    weights->numbers = kept < matrix->n_features ? numbers : NULL;
    weights->n_features = kept;
}

Weights dataset_weigh(Job *job, Dataset *dataset, const Rules *rules, Pruning pruning,
                      double *counts, double total_weight)
{
    Runtime *runtime = &job->runtime;
    Matrix *matrix = &dataset->matrix;
    Weights weights = {rules->weighting, matrix->n_features};

    Assert(dataset->state == DATASET_TIDY);
    dataset->state = DATASET_WEIGHTED;
    if (!matrix->dense) {
        choose_features(job, dataset, rules, pruning, counts, total_weight);
        drop_features(runtime, dataset, counts, &weights);
    }
    weights.counts = memcpy(ALLOCATE(runtime, double, weights.n_features), counts,
                            sizeof(double) * weights.n_features);
    weights.total_weight = total_weight;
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
    bool logarithmic;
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
    return value > 1 ? 1 + log(value) : value;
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

    Weighing self = {matrix, weights->weighting == WEIGHTING_LOG_TFIDF, weights->idf,
                     weights->blocks,
                     .n_logarithms = matrix->n_samples > SMALL_COUNTS ? SMALL_COUNTS : 0};

    for (int count = 1; count < self.n_logarithms; count++)
        self.logarithms[count] = 1 + log(count);
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 8), weigh_samples,
                          &self);
}
