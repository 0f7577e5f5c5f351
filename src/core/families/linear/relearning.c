/*
 * Objective: for each label, the lesson's loss, plus ½‖Δ‖² and the history's quadratic in the
 *            change Δ of the weights, plus the further loss of its labels' means. Only the
 *            weights of the lesson's features change.
 * Step:      quasi-Newton. The history's means join the lesson as further samples.
 * Storage:   eleven rows for each of those features, and two for each sample, in single precision.
 * Cost:      2k·nnz multiply-adds per step.
 */
#include "core/families/linear/relearning.h"

#include <string.h>

#include "core/families/linear/quasi_newton.h"
#include "core/families/linear/stiffness.h"
#include "core/fit/sums.h"
#include "core/linalg/blocks.h"

#define NO_PLACE (-1)

struct Relearning {
    Runtime *runtime;
    const Lesson *lesson;
    const Factor *of_margins, *all_weights;
    double *intercepts;
    const double *costs;
    double old_costs[MAX_RANK]; /* by label: of all its samples in the history */

    int32_t *features; /* by place; the intercept's is the last */
    Operand operand;
    Blocks *blocks;
    Factor changes, stiffness, units;   /* by place */
    Factor old_margins, margins, pulls; /* by sample, and then by label's mean */
    float *point, *gradient;
    double objective;
};

/* Numbers the features that the lesson has, and returns each one's place. */
static int32_t *place_features(Relearning *self, int32_t *n_places)
{
    const Lesson *lesson = self->lesson;
    int32_t count = lesson->matrix->n_features + 1,
            *places = ALLOCATE(self->runtime, int32_t, count);

    for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++)
        for (int32_t i = 0; i < lesson->scaled[*j].count; i++)
            places[lesson->scaled[*j].entries[i].index] = 1;
    places[count - 1] = lesson->count > 0;
    self->features = ALLOCATE(self->runtime, int32_t, count);
    for (int32_t i = 0; i < count; i++) {
        self->features[*n_places] = i;
        places[i] = places[i] ? (*n_places)++ : NO_PLACE;
    }
    return places;
}

/* The lesson's samples and then the labels' means, over the places. */
static Operand join_samples(Runtime *runtime, const Lesson *lesson, const History *history,
                            const int32_t *places, int32_t n_places)
{
    int32_t n_samples = lesson->matrix->n_samples, rank = lesson->targets->n_labels;
    Matrix joined = {n_places, n_samples + rank,
                     .samples = ALLOCATE(runtime, Sample, n_samples + rank)};
    int64_t n_entries = lesson->n_entries;

    for (int c = 0; c < rank; c++)
        n_entries += history->means[c].count + 1;

    Entry *entries = ALLOCATE(runtime, Entry, n_entries), *next = entries;

    for (int32_t j = 0; j < joined.n_samples; next += joined.samples[j++].count) {
        Sample *own = &joined.samples[j];

        const Sample *given = j < n_samples ? &lesson->scaled[j] : &history->means[j - n_samples];

        own->entries = next;
        if (j < n_samples && lesson->weights[j] == 0)
            continue;
        for (; own->count < given->count; own->count++)
            next[own->count] = given->entries[own->count];
        next[own->count++] = intercept_entry(lesson);
        sample_renumber(own, places);
        runtime->poll(runtime);
    }

    MatrixSummary summary = matrix_summarize(runtime, &joined);

    summary.largest = 1;

    Operand operand = operand_create(runtime, &joined, &summary, SINGLE);

    RELEASE(runtime, entries);
    RELEASE(runtime, joined.samples);
    return operand;
}

static double *weights_at(const Relearning *self, int32_t place)
{
    return place == self->changes.count - 1 ? self->intercepts
                                            : factor_row(self->all_weights, self->features[place]);
}

/* A unit is about how far a weight can move for a given rise of the objective. */
static void choose_units(Relearning *self, const int32_t *places)
{
    const Lesson *lesson = self->lesson;
    int rank = self->units.rank;
    double *squares = ALLOCATE(self->runtime, double, self->units.count),
           active = fmin(1, 4.0 / rank);

    for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++) {
        for (int32_t i = 0; i <= lesson->scaled[*j].count; i++) {
            Entry entry = i < lesson->scaled[*j].count ? lesson->scaled[*j].entries[i]
                                                       : intercept_entry(lesson);

            squares[places[entry.index]] +=
                2 * active * lesson->costs[*j] * entry.value * entry.value;
        }
        self->runtime->poll(self->runtime);
    }
    for (int32_t place = 0; place < self->units.count; place++) {
        float *stiffness = factor_row(&self->stiffness, place),
              *units = factor_row(&self->units, place);

        for (int c = 0; c < rank; c++)
            units[c] = 1 / sqrtf((stiffness[c] += 1) + (float)squares[place]);
        self->runtime->poll(self->runtime);
    }
    RELEASE(self->runtime, squares);
}

/* The means have features that the lesson lacks, so their margins need all weights. */
static void place_means(Relearning *self, const History *history)
{
    int rank = self->all_weights->rank;
    double sizes[MAX_RANK] = {0}, margins[MAX_RANK];

    for (int c = 0; c < rank; c++)
        sizes[c] = history->sizes[c] + self->lesson->sizes[c];
    find_label_costs(history, sizes, rank, self->old_costs);
    for (int label = 0; label < rank; label++) {
        const Sample mean = history->means[label];

        self->old_costs[label] =
            fmin(LARGEST_STIFFNESS, self->old_costs[label] * history->sizes[label]);
        for (int c = 0; c < rank; c++)
            margins[c] = INTERCEPT_VALUE * self->intercepts[c];
        for (int32_t i = 0; i < mean.count; i++)
            add_multiple(margins, mean.entries[i].value,
                         factor_row(self->all_weights, mean.entries[i].index), rank);
        for (int c = 0; c < rank; c++)
            factor_set(&self->old_margins, self->lesson->matrix->n_samples + label, c, margins[c]);
        self->runtime->poll(self->runtime);
    }
}

Relearning *relearning_begin(Runtime *runtime, const Lesson *lesson, const History *history,
                             const Factor *of_margins, const Factor *weights, double *intercepts)
{
    Relearning *self = ALLOCATE(runtime, Relearning, 1);
    int rank = weights->rank;
    int32_t n_places = 0, n_rows = lesson->matrix->n_samples + rank;

    *self = (Relearning){runtime, lesson, of_margins, weights};
    self->intercepts = intercepts;

    int32_t *places = place_features(self, &n_places);

    self->operand = join_samples(runtime, lesson, history, places, n_places);
    self->blocks = blocks_create(runtime, &self->operand, rank);
    self->stiffness =
        weight_stiffness(runtime, history, of_margins, lesson->matrix->dense, places, n_places);
    self->changes = factor_create(runtime, n_places, rank, SINGLE);
    self->units = factor_create(runtime, n_places, rank, SINGLE);
    self->old_margins = factor_create(runtime, n_rows, rank, SINGLE);
    self->margins = factor_create(runtime, n_rows, rank, SINGLE);
    self->pulls = factor_create(runtime, n_rows, rank, SINGLE);
    self->point = ALLOCATE(runtime, float, (int64_t)n_places *rank);
    choose_units(self, places);
    for (int32_t place = 0; place < n_places; place++)
        for (int c = 0; c < rank; c++)
            factor_set(&self->changes, place, c, weights_at(self, place)[c]);
    blocks_multiply(self->blocks, SAMPLES, &self->changes, &self->old_margins);
    place_means(self, history);
    RELEASE(runtime, places);
    return self;
}

/* Sets the changes and the margins that follow from a point, and the diagonal's part of the
 * objectives. */
static void move_to(const Relearning *self, const float *point, double *objectives)
{
    int rank = self->changes.rank;

    memset(objectives, 0, sizeof(double) * rank);
    for (int32_t place = 0; place < self->changes.count; place++, point += rank) {
        float *restrict changes = factor_row(&self->changes, place);
        const float *units = factor_row(&self->units, place),
                    *stiffness = factor_row(&self->stiffness, place);

        for (int c = 0; c < rank; c++) {
            changes[c] = point[c] * units[c];
            objectives[c] += stiffness[c] * changes[c] * changes[c] / 2;
        }
    }
    blocks_multiply(self->blocks, SAMPLES, &self->changes, &self->margins);
}

/* Sets the derivative of the objective by each margin, and adds the samples' part to it. */
static void find_pulls(const Relearning *self, double *objectives)
{
    const Lesson *lesson = self->lesson;
    int rank = self->pulls.rank;
    double signs[MAX_RANK];

    for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++) {
        const float *old = factor_row(&self->old_margins, *j),
                    *moved = factor_row(&self->margins, *j);
        float *pulls = factor_row(&self->pulls, *j);

        find_signs(target_labels(lesson->targets, *j), rank, signs);
        for (int c = 0; c < rank; c++) {
            double miss = shortfall(old[c] + moved[c], signs[c]);

            objectives[c] += self->costs[*j] * miss * miss;
            pulls[c] = (float)(-2 * self->costs[*j] * miss * signs[c]);
        }
        self->runtime->poll(self->runtime);
    }
    for (int label = 0; label < rank; label++) {
        const float *old = factor_row(&self->old_margins, lesson->matrix->n_samples + label),
                    *moved = factor_row(&self->margins, lesson->matrix->n_samples + label);
        float *pulls = factor_row(&self->pulls, lesson->matrix->n_samples + label);

        for (int c = 0; c < rank; c++) {
            double stiffness = factor_get(self->of_margins, label, c),
                   sign = c == label || old[c] > 0 ? 1 : -1;
            /* The samples that had no loss get one when their mean comes too close to the other
             * side. */
            double cost = fmax(0, self->old_costs[label] - stiffness / 2),
                   miss = fmax(0, shortfall(old[c] + moved[c], sign) - shortfall(old[c], sign));

            pulls[c] = (float)(stiffness * moved[c] - 2 * cost * miss * sign);
            objectives[c] += stiffness * moved[c] * moved[c] / 2 + cost * miss * miss;
        }
    }
}

static double set_gradient(void *argument, const ItemBlock *block)
{
    const Relearning *self = argument;
    int rank = self->changes.rank;

    for (int row = 0; row < block->count; row++) {
        int64_t place = block->first + row;
        const float *pulled = (const float *)block->products + (int64_t)row * self->changes.stride,
                    *changes = factor_row(&self->changes, place);
        const float *units = factor_row(&self->units, place),
                    *stiffness = factor_row(&self->stiffness, place);
        float *restrict gradient = self->gradient + place * rank;

        for (int c = 0; c < rank; c++)
            gradient[c] = (pulled[c] + stiffness[c] * changes[c]) * units[c];
    }
    return 0;
}

static void evaluate(void *argument, const float *point, float *gradient, double *objectives)
{
    Relearning *self = argument;

    move_to(self, point, objectives);
    find_pulls(self, objectives);
    self->gradient = gradient;
    (void)blocks_run(self->blocks, &(BlockUpdate){FEATURES, &self->pulls, set_gradient, self});
}

Factor relearning_run(Relearning *self, const double *costs, double tolerance, int max_iterations)
{
    int rank = self->changes.rank;
    double objectives[MAX_RANK];

    self->costs = costs;
    quasi_newton_run(self->runtime, &(QuasiNewton){self->changes.count, rank, self->point, evaluate,
                                                   self, tolerance, max_iterations});
    move_to(self, self->point, objectives);
    find_pulls(self, objectives);
    self->objective = 0;
    for (int c = 0; c < rank; c++)
        self->objective += objectives[c];
    for (int64_t i = 0; i < (int64_t)self->margins.count * self->margins.stride; i++)
        ((float *)self->margins.values)[i] += ((const float *)self->old_margins.values)[i];
    return self->margins;
}

double relearning_end(Relearning *self, double least)
{
    Runtime *runtime = self->runtime;
    Factor *factors[] = {&self->changes,     &self->stiffness, &self->units,
                         &self->old_margins, &self->margins,   &self->pulls};
    double objective = self->objective;

    for (int32_t place = 0; place < self->changes.count; place++) {
        double *weights = weights_at(self, place);

        for (int c = 0; c < self->changes.rank; c++) {
            double weight = weights[c] + factor_get(&self->changes, place, c);

            weights[c] = fabs(weight) >= least ? weight : 0;
        }
        runtime->poll(runtime);
    }
    for (size_t i = 0; i < sizeof(factors) / sizeof(Factor *); i++)
        factor_release(runtime, factors[i]);
    blocks_release(self->blocks);
    operand_release(runtime, &self->operand);
    RELEASE(runtime, self->features);
    RELEASE(runtime, self->point);
    RELEASE(runtime, self);
    return objective;
}
