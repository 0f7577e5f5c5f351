/*
 * A group is the samples with one label, or with one common word. If a block has nothing to do with
 * the groups, the squared distance of a group's sum from what the mean would give is the block's
 * variance times the group's size. The ratio to that, over all groups, is Fisher's F.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/copies.h"
#include "core/data/random.h"
#include "core/data/ranking.h"
#include "input/relevance.h"

/* So many samples and words show any tie that matters. */
#define MOST_SAMPLES 5000
#define MOST_SAMPLES_BY_WORDS 2000
#define MOST_WORDS 100

/* A block's features vary together, so about this many tell as much as one that is independent. */
#define FEATURES_PER_DEGREE 8
/* A tie is beyond chance from so many standard deviations, and matters at this part of the
 * variance. */
#define LEAST_DEVIATIONS 1.5
#define TELLING_PART 0.02

typedef struct Judging {
    const Dataset *dataset;
    uint8 *blocks; /* by feature, with those of tails */
    int32 *samples, count;
    int32 *features, n_features; /* those of the further blocks */
    double *means, *sums;        /* by feature */
    double variances[MOST_BLOCKS], found[MOST_BLOCKS], n_free, grouped;
} Judging;

static void add_sample(const Judging *self, int32 j, double *sums, double *squares)
{
    const Matrix *matrix = &self->dataset->matrix;
    const Sample *sample = &matrix->samples[j];
    double *of_tail = sums + matrix->n_features - matrix->n_tail;

    for (int32 i = 0; i < sample->count; i++)
        sums[sample->entries[i].index] += sample->entries[i].value;
    for (int32 i = 0; sample->tail && i < matrix->n_tail; i++)
        of_tail[i] += sample->tail->values[i];
    for (int32 i = 0; squares && i < sample_length(sample); i++) {
        Entry entry = sample_entry(sample, i, matrix->n_features);

        squares[self->blocks[entry.index]] += entry.value * entry.value;
    }
}

/* Copies would pass for a tie, so each counts once. */
static void choose_samples(Runtime *runtime, Judging *self, bool by_labels)
{
    const Matrix *matrix = &self->dataset->matrix;
    int32 *leaders = find_leaders(runtime, matrix, NULL, 1), n_usable = 0;

    self->samples = leaders;
    for (int32 j = 0; j < matrix->n_samples; j++)
        if ((by_labels ? self->dataset->labels[j] != NO_LABEL : leaders[j] == j) &&
            sample_weight(matrix, j) > 0)
            self->samples[n_usable++] = j;
    for (int32 place = 0; place < n_usable; place++)
        if (random_uniform(0, place) * n_usable <=
            (by_labels ? MOST_SAMPLES : MOST_SAMPLES_BY_WORDS))
            self->samples[self->count++] = self->samples[place];
}

static void take_moments(Runtime *runtime, Judging *self)
{
    int32 n_features = self->dataset->matrix.n_features;

    self->means = ALLOCATE(runtime, double, n_features);
    self->sums = ALLOCATE(runtime, double, n_features);
    self->features = ALLOCATE(runtime, int32, n_features);
    for (int32 place = 0; place < self->count; place++) {
        add_sample(self, self->samples[place], self->means, self->variances);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; self->count > 0 && i < n_features; i++) {
        self->means[i] /= self->count;
        self->variances[self->blocks[i]] -= self->count * self->means[i] * self->means[i];
        if (self->blocks[i] > 0 && self->means[i] != 0)
            self->features[self->n_features++] = i;
    }
}

static int compare_index(const void *index, const void *entry)
{
    return *(const int32 *)index - ((const Entry *)entry)->index;
}

static bool is_in_group(const Dataset *dataset, int32 j, int32 group, bool by_labels)
{
    const Sample *sample = &dataset->matrix.samples[j];
    Targets targets = dataset_targets(dataset);

    if (by_labels)
        return label_set_has(target_labels(&targets, j), group);
    return sample->count > 0 &&
           bsearch(&group, sample->entries, sample->count, sizeof(Entry), compare_index);
}

static void judge_group(Judging *self, int32 group, bool by_labels)
{
    double size = 0;

    for (int32 place = 0; place < self->count; place++) {
        if (is_in_group(self->dataset, self->samples[place], group, by_labels)) {
            add_sample(self, self->samples[place], self->sums, NULL);
            size++;
        }
    }
    for (const int32 *i = self->features; i < self->features + self->n_features; i++) {
        double excess = self->sums[*i] - size * self->means[*i];

        self->found[self->blocks[*i]] += size > 1 ? excess * excess / size : 0;
        self->sums[*i] = 0;
    }
    self->grouped += size > 1 ? size : 0;
    self->n_free += size > 1 ? 1 - size / self->count : 0;
    CHECK_FOR_INTERRUPTS();
}

/* Small groups keep F near 1, even for a tie that is both certain and strong. */
static double relevance_of(const Judging *self, const InputBlock *block, double f)
{
    double degrees = self->n_free * fmax(1, (double)block->width / FEATURES_PER_DEGREE);
    double certainty = fmin(1, (f - 1) * sqrt(degrees / 2) / LEAST_DEVIATIONS - 1);
    double strength = fmin(1, (f - 1) * self->n_free / self->grouped / TELLING_PART);

    return fmax(1 - 1 / f, certainty * strength);
}

bool find_relevances(Runtime *runtime, const Dataset *dataset, const InputBlocks *input,
                     const uint8 *blocks, bool by_labels, double *relevances)
{
    int32 n_features = dataset->matrix.n_features, n_named = n_features - dataset->matrix.n_tail;
    Judging self = {dataset, memcpy(ALLOCATE(runtime, uint8, n_features), blocks, n_named)};
    Ranking words = ranking_create(runtime, MOST_WORDS);

    for (int32 b = 1, next = n_named; b < input->count; next += input->items[b++].width)
        memset(self.blocks + next, b, input->items[b].width);
    choose_samples(runtime, &self, by_labels);
    take_moments(runtime, &self);
    for (int32 i = 0; i < n_named; i++)
        if (blocks[i] == 0 && self.means[i] > 0)
            ranking_offer(&words, self.means[i], i);
    for (int32 group = 0; group < (by_labels ? dataset->n_labels : words.count); group++)
        judge_group(&self, by_labels ? group : words.items[group].index, by_labels);
    for (int32 b = 1; b < input->count; b++) {
        double by_chance = self.n_free * self.variances[b] / Max(1, self.count - 1);

        relevances[b] = !(self.n_free > 0) ? 1
                        : self.found[b] > by_chance && by_chance > 1e-9
                            ? relevance_of(&self, &input->items[b], self.found[b] / by_chance)
                            : 0;
    }

    void *arrays[] = {self.blocks, self.samples, self.features, self.means, self.sums, words.items};

    for (size_t i = 0; i < lengthof(arrays); i++)
        RELEASE(runtime, arrays[i]);
    return words.count > 0;
}
