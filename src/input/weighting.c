#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/exponential.h"
#include "core/data/ranking.h"
#include "input/column_weights.h"
#include "input/joining.h"
#include "input/pruning.h"
#include "input/text/korean.h"
#include "input/weighting.h"
#include "model/checks.h"
#include "util/utf8.h"

/* Korean compounds are countless, so their syllables say more than whole words do. They form a part
 * of their own. */
enum { PART_SYLLABLES = N_TEXT_PARTS, N_SCALED_PARTS };

/* Pieces outnumber their words, so with them each part of a text is scaled by itself, to these. */
static const double part_norms[N_SCALED_PARTS] = {
    [PART_WORDS] = 1, [PART_PAIRS] = 0.7, [PART_PIECES] = 1, [PART_SYLLABLES] = 2};

static int scaled_part(const TextRules *text, const char *name)
{
    return text->reader > 2 && is_piece(text, name) && is_korean(name + 1 + (name[1] == ' '))
               ? PART_SYLLABLES
               : (int)text_part(text, name);
}

static void take_rules(Runtime *runtime, const Rules *rules, const char *const *names,
                       Weights *weights)
{
    uint8 *parts = rules->text.pieces ? ALLOCATE(runtime, uint8, weights->n_features) : NULL;

    for (int32 i = 0; parts && i < weights->n_features; i++)
        parts[i] = scaled_part(&rules->text, names[i]);
    uint8 *blocks = is_mixed(&rules->input) ? ALLOCATE(runtime, uint8, weights->n_features) : NULL;

    for (int32 i = 0; blocks && i < weights->n_features; i++)
        blocks[i] = block_of_value(&rules->input, names[i]);
    weights->blocks = blocks;
    weights->parts = parts;
    weights->by_libm = rules->text.reader == 1;
}

static const bool *find_words(Runtime *runtime, const Rules *rules, const char *const *names,
                              int32 count)
{
    bool *are_words = rules->text.ngrams > 1 || rules->text.pieces || is_mixed(&rules->input)
                          ? ALLOCATE(runtime, bool, count)
                          : NULL;

    for (int32 i = 0; are_words && i < count; i++)
        are_words[i] = is_word(&rules->text, names[i]) && !block_of_value(&rules->input, names[i]);
    return are_words;
}

Weights known_weights(Runtime *runtime, const Rules *rules, const char *const *names, int32 count,
                      double *idf)
{
    Weights weights = {rules->input, count};

    weights.idf = idf;
    weights.are_words = find_words(runtime, rules, names, count);
    take_rules(runtime, rules, names, &weights);
    return weights;
}

SourceSize dataset_size(const Dataset *dataset)
{
    SourceSize size = {0};

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        bool counts = sample_weight(&dataset->matrix, j) > 0;

        size.n_filled += counts && sample_is_filled(&dataset->matrix.samples[j]);
        size.n_labelled += counts && dataset->labels && dataset->labels[j] != NO_LABEL;
        CHECK_FOR_INTERRUPTS();
    }
    return size;
}

/* Each run of samples has its own tally of the features. */
typedef struct Tallying {
    const Runtime *runtime;
    const Matrix *matrix;
    int64 grain;
    double *tallies;
} Tallying;

static void count_in_run(void *argument, int64_t first, int64_t end, int worker)
{
    const Tallying *self = argument;
    double *restrict counts = self->tallies + first / self->grain * self->matrix->n_features;

    for (int64_t j = first; j < end && !self->runtime->cancelled(); j++) {
        const Sample sample = self->matrix->samples[j];
        double weight = sample_weight(self->matrix, j);

        for (int32 i = 0; sample.values && i < sample.count; i++)
            counts[i] += sample.values[i] != 0 ? weight : 0;
        for (int32 i = 0; sample.entries && i < sample.count; i++) {
            prefetch_stream(sample.entries + i);
            counts[sample.entries[i].index] += weight;
        }
    }
}

double *matrix_count_samples(Runtime *runtime, const Matrix *matrix)
{
    int64 n_features = matrix->n_features;
    /* Sums of weights would depend on the runs. The tallies take little memory beside the samples.
     */
    int64 runs = matrix->weights ? 1
                                 : Min(runtime->workers,
                                       matrix_stored(matrix) / (8 * n_features + TASK_WORK) + 1);
    Tallying self = {runtime, matrix, divide_up(Max(1, matrix->n_samples), runs),
                     ALLOCATE(runtime, double, runs *n_features)};

    runtime->parallel_for(runtime, matrix->n_samples, self.grain, count_in_run, &self);
    for (int64 run = 1; run < runs; run++)
        for (int64 i = 0; i < n_features; i++)
            self.tallies[i] += self.tallies[run * n_features + i];
    return self.tallies;
}

double *matrix_largest_values(Runtime *runtime, const Matrix *matrix)
{
    double *largest = ALLOCATE(runtime, double, matrix->n_features);

    for (int32 j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];

        for (int32 i = 0; i < sample->count; i++) {
            double *own = &largest[sample_feature(sample, i)];

            *own = Max(*own, fabs(sample_value(sample, i)));
        }
        CHECK_FOR_INTERRUPTS();
    }
    return largest;
}

double *matrix_feature_sizes(Runtime *runtime, const Matrix *matrix)
{
    double *sizes = matrix_largest_values(runtime, matrix);
    double *counts = matrix_count_samples(runtime, matrix);
    double *squares = ALLOCATE(runtime, double, matrix->n_features);

    for (int32 j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];

        for (int32 i = 0; i < sample->count; i++) {
            int32 feature = sample_feature(sample, i);
            double part = sizes[feature] > 0 ? sample_value(sample, i) / sizes[feature] : 0;

            squares[feature] += sample_weight(matrix, j) * part * part;
        }
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; i < matrix->n_features; i++)
        sizes[i] *= counts[i] > 0 ? sqrt(squares[i] / counts[i]) : 0;
    RELEASE(runtime, counts);
    RELEASE(runtime, squares);
    return sizes;
}

int64 matrix_count_fractions(const Matrix *matrix)
{
    int64 count = 0;

    for (const Sample *sample = matrix->samples; sample < matrix->samples + matrix->n_samples;
         sample++) {
        for (int32 i = 0; i < sample->count; i++)
            count += sample_value(sample, i) < 1;
        CHECK_FOR_INTERRUPTS();
    }
    return count;
}

/* It is smoothed as if one more sample had every feature. That one must not outweigh the real ones.
 */
static double idf_of(double count, const Tally *tally)
{
    double one = fmin(1, tally->least_weight);

    return fmax(1, fmin(LARGEST_IDF, log((one + tally->total_weight) / (one + count)) + 1));
}

#define SMALL_COUNTS 64

typedef struct Weighing {
    Matrix *matrix;
    const Weights *weights;
    double least_count; /* as in weigh */
    bool logarithmic, normalizes, by_libm;
    const double *idf;
    const uint8 *parts, *blocks;
    double logarithms[SMALL_COUNTS]; /* 1 + ln of each count, for a large matrix */
    int n_logarithms;
} Weighing;

/* Brings the words, the pairs and the pieces of a text each to their own norm. */
static void scale_parts(Sample sample, const uint8 *parts)
{
    double of_words = 0, of_pairs = 0, of_pieces = 0, of_syllables = 0;

    /* The sums stay in registers, since neighbours in the sample are mostly of one part. */
    for (const Entry *each = sample.entries; each < sample.entries + sample.count; each++) {
        double square = each->value * each->value;

        of_words += square * (parts[each->index] == PART_WORDS);
        of_pairs += square * (parts[each->index] == PART_PAIRS);
        of_pieces += square * (parts[each->index] == PART_PIECES);
        of_syllables += square * (parts[each->index] == PART_SYLLABLES);
    }

    double scales[N_SCALED_PARTS] = {of_words, of_pairs, of_pieces, of_syllables};

    for (int part = 0; part < N_SCALED_PARTS; part++)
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

/* Multiplies each value by its feature's idf or scale. With idf, the sample gets unit norm. */
static void weigh_sample(const Weighing *self, Sample sample)
{
    const double *idf = self->idf;
    const uint8 *blocks = self->blocks;

    /* Each step has a loop of its own, since a branch would hold up the lookups of later values. */
    for (int32 i = 0; self->logarithmic && i < sample.count; i++) {
        sample_prefetch(&sample, i);
        __builtin_prefetch(&idf[sample_feature(&sample, i)]);
        sample_set_value(&sample, i, logarithmic_value(self, sample_value(&sample, i)));
    }
    /* Further columns have no part in the norm of a text, and get their values later. */
    for (int32 i = 0; i < sample.count; i++)
        sample_set_value(&sample, i,
                         sample_value(&sample, i) * (blocks && blocks[sample_feature(&sample, i)]
                                                         ? 0
                                                         : idf[sample_feature(&sample, i)]));
    /* A new value can be vastly larger than those that its column was scaled by. */
    for (int32 i = 0; !self->normalizes && i < sample.count; i++)
        sample_set_value(&sample, i,
                         Max(-MAX_MAGNITUDE, Min(MAX_MAGNITUDE, sample_value(&sample, i))));
    if (self->parts)
        scale_parts(sample, self->parts);
    sample.tail = NULL;

    double norm = self->normalizes ? sample_norm(&sample) : 0;

    for (int32 i = 0; norm > 0 && i < sample.count; i++)
        sample_set_value(&sample, i, sample_value(&sample, i) / norm);
}

static void find_unknown_part(const Weighing *self, Sample *sample, double weight)
{
    const Weights *weights = self->weights;
    double unknown = sample->unknown, all = unknown, least = self->least_count + weight;

    for (int32 i = 0; i < sample->count; i++) {
        Entry entry = sample->entries[i];

        prefetch_stream(sample->entries + i);
        if (weights->are_words && !weights->are_words[entry.index])
            continue;

        int32 feature = weights->numbers ? weights->numbers[entry.index] : entry.index;
        bool is_known =
            feature != NOT_FOUND && (self->least_count == 0 || weights->counts[feature] >= least);

        all += occurrences(entry.value);
        unknown += is_known ? 0 : occurrences(entry.value);
    }
    sample->unknown = all > 0 ? (float)(unknown / all) : 0;
}

/* All steps are taken while the samples are in the cache. */
static void finish_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Weighing *self = argument;
    const Matrix *matrix = self->matrix;

    for (int64_t j = first; j < end; j++) {
        if (!matrix->dense && !self->weights->skips_unknown_parts)
            find_unknown_part(self, &matrix->samples[j], sample_weight(matrix, j));
        if (self->weights->numbers)
            sample_renumber(&matrix->samples[j], self->weights->numbers);
        if (self->weights->numbers && matrix->gaps)
            sample_renumber(&matrix->gaps[j], self->weights->numbers);
        if (self->idf)
            weigh_sample(self, matrix->samples[j]);
    }
}

/*
 * This also turns the counts of unknown words into parts. For the
 * samples of a fit, a word is known only if the others have it so often. They then look as new ones
 * will.
 */
static void weigh(Runtime *runtime, Matrix *matrix, const Weights *weights, double least_count)
{
    Weighing self = {matrix,
                     weights,
                     least_count,
                     named_weighting(weights->input.items->weighting) == WEIGHTING_LOG_TFIDF,
                     has_idf(&weights->input),
                     weights->by_libm,
                     weights->idf,
                     weights->parts,
                     weights->blocks};

    for (int count = 0; matrix->n_samples > SMALL_COUNTS && count < SMALL_COUNTS; count++)
        self.logarithms[count] = logarithmic_value(&self, count);
    self.n_logarithms = matrix->n_samples > SMALL_COUNTS ? SMALL_COUNTS : 0;
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 8), finish_samples,
                          &self);
    matrix->n_features = weights->n_features;
    if (weights->blocks && weights->idf)
        spread_columns(runtime, matrix, &weights->input, weights->blocks);
}

void matrix_apply_weights(Runtime *runtime, Matrix *matrix, const Weights *weights)
{
    weigh(runtime, matrix, weights, 0);
    if (weights->blocks && weights->idf)
        weigh_columns(runtime, matrix, &weights->input, weights->blocks);
}

/* Puts the features of the tails after the others, and returns the counts of all. */
static double *add_tail_features(Runtime *runtime, Dataset *dataset, const double *named_counts,
                                 Weights *weights)
{
    int32 n_named = weights->n_features;

    learn_constants(runtime, dataset, &weights->input);
    weights->n_features += tail_width(&weights->input, N_KINDS);

    double *counts = ALLOCATE(runtime, double, weights->n_features);

    for (int32 i = 0; i < weights->n_features; i++)
        counts[i] = i < n_named ? named_counts[i] : weights->total_weight;
    if (weights->n_features > n_named) {
        dataset_make_room(runtime, dataset, n_named, weights->n_features);
        name_tail_features(runtime, &weights->input, dataset->feature_names + n_named);
    }
    return counts;
}

Weights dataset_weigh(Job *job, Dataset *dataset, const Rules *rules, Pruning pruning, Tally tally)
{
    Runtime *runtime = &job->runtime;
    Matrix *matrix = &dataset->matrix;
    Weights weights = {.n_features = matrix->n_features,
                       .skips_unknown_parts = pruning.skips_unknown_parts,
                       .total_weight = tally.total_weight,
                       .least_weight = tally.least_weight,
                       .are_words =
                           find_words(runtime, rules, dataset->feature_names, matrix->n_features)};
    double *counts = tally.counts;

    Assert(dataset->state == DATASET_TIDY);
    dataset->state = DATASET_WEIGHTED;
    if (!matrix->dense)
        dataset_prune(job, dataset, rules, pruning, counts, &weights);
    weights.input = copy_blocks(runtime, &rules->input);
    weights.input.items->shape = dataset->shape;
    counts = weights.counts = add_tail_features(runtime, dataset, counts, &weights);

    weights.idf = is_weighted(&rules->input) ? ALLOCATE(runtime, double, weights.n_features) : NULL;
    for (int32 i = 0; weights.idf && i < weights.n_features; i++)
        weights.idf[i] = has_idf(&rules->input)               ? idf_of(counts[i], &tally)
                         : tally.sizes[i] > 1 / MAX_MAGNITUDE ? 1 / tally.sizes[i]
                                                              : 1;
    take_rules(runtime, rules, dataset->feature_names, &weights);

    weigh(runtime, matrix, &weights, ((double)pruning.min_df - 0.5) * tally.least_weight);
    if (weights.blocks && weights.input.items[1].weight == 0)
        learn_column_weights(runtime, dataset, &weights.input, weights.blocks,
                             pruning.by_labels && dataset->labels);
    if (weights.blocks)
        weigh_columns(runtime, matrix, &weights.input, weights.blocks);
    return weights;
}
