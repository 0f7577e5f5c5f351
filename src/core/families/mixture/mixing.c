/*
 * A mixture of multinomials, by expectation maximisation at a fixed temperature.
 *
 * Objective: −Σ mass·ln(mean over c of exp(slope·margin_c)) / slope over the samples, with margins
 *            as in mixture.h, minus Σ padding·ln(probability) over the weights and the priors.
 * Step:      each component's counts become the sum of the samples, weighted by their memberships.
 *            The memberships then become the softmax of the margins. A sample with seeds gives half
 *            of itself to their components.
 * Storage:   two rows for each feature and one for each sample, in single precision.
 * Cost:      2k·nnz multiply-adds, km logarithms and kn exponentials per step.
 */
#include "core/families/mixture/mixing.h"

#include <math.h>
#include <string.h>

#include "core/families/mixture/embeddings.h"
#include "core/kernels/kernels.h"
#include "core/linalg/blocks.h"

/* Smaller memberships would only slow the products down. */
#define LEAST_MEMBERSHIP 1e-20F

/* A small table costs next to nothing, so it goes on towards a far finer tolerance. */
#define FREE_WORK 2e7
#define FINEST_FALL 1e-8

/* Samples count by their weights over the largest, and their values are over the operand's unit. */
typedef struct Mixer {
    Runtime *runtime;
    const Mixing *mixing;
    Blocks *blocks;
    double unit, largest_weight;
    double *weights, *masses; /* by sample */
    Factor counts, likelihoods,
        members; /* a row of members is the sample's weight times its memberships */
    double sizes[MAX_RANK], totals[MAX_RANK], intercepts[MAX_RANK], padding;
    double earlier_gains[MAX_RANK], fixed_gains[MAX_RANK];
    double mass, log_roots, work; /* of all samples; work is that of one step */

    Embeddings *embeddings; /* NULL unless the samples have any */
    Factor directions,
        pulls; /* of the components' mean embeddings, and the samples' products with them */
    double priors[MAX_RANK], most_pull; /* the second keeps the objective above 0 */
    const Basis *earlier; /* NULL once it has guided the first step, if that was all */
} Mixer;

/* Returns the sum of the roots of the features' totals. */
static double add_up_counts(void *argument, const ItemBlock *block)
{
    const Mixer *self = argument;
    const Mixing *mixing = self->mixing;
    int rank = self->counts.rank;
    int32_t n_words = self->counts.count - mixing->matrix->n_tail;
    double roots = 0;

    memcpy(factor_row(&self->counts, block->first), block->products,
           sizeof(float) * block->count * self->counts.stride);
    for (int32_t i = block->first; i < block->first + block->count; i++) {
        float *row = factor_row(&self->counts, i), total = 0;

        for (int c = 0; i >= n_words && c < rank; c++)
            row[c] = (float)(factor_get(&self->directions, i - n_words, c) / self->unit);

        for (int c = 0; self->earlier && c < rank; c++)
            row[c] = (mixing->kept[c] ? 0 : row[c]) +
                     (float)(factor_get(&mixing->earlier->values, i, c) * self->earlier_gains[c]);
        for (int c = 0; c < mixing->steering.n_fixed; c++)
            row[c] =
                (float)(factor_get(&mixing->steering.fixed.values, i, c) * self->fixed_gains[c]);
        for (int c = 0; i < n_words && c < rank; c++)
            total += row[c];
        roots += sqrtf(total);
    }
    return roots;
}

/* Returns Σ padding·ln(padded count) over the weights. */
static double take_logarithms(void *argument, const ItemBlock *block)
{
    const Mixer *self = argument;
    int rank = self->counts.rank, stride = self->counts.stride;
    float *out = factor_row(&self->likelihoods, block->first), paddings[MAX_BLOCK_ITEMS];
    const float *counts = factor_row(&self->counts, block->first);
    int32_t n_words = self->counts.count - self->mixing->matrix->n_tail;
    double sum = 0;

    for (int row = 0; row < block->count; row++) {
        float total = 0;

        for (int c = 0; block->first + row < n_words && c < rank; c++)
            total += counts[row * stride + c];
        paddings[row] = (float)self->padding * sqrtf(total);

        float reciprocal = paddings[row] > 1e-30F ? 1 / paddings[row] : 0;

        for (int c = 0; c < stride; c++)
            out[row * stride + c] = 1 + counts[row * stride + c] * reciprocal;
    }
    self->runtime->kernels[SINGLE].logarithms((int64_t)block->count * stride, out);
    for (int row = 0; row < block->count; row++) {
        float logarithms = 0;

        for (int c = 0; c < rank; c++)
            logarithms += out[row * stride + c];
        sum += paddings[row] > 0 ? paddings[row] * (logarithms + (double)rank * logf(paddings[row]))
                                 : 0;
    }
    return sum;
}

static double update_counts(Mixer *self)
{
    const Mixing *mixing = self->mixing;
    const Basis *earlier = self->earlier;

    factor_sums(self->runtime, &self->members, NULL, self->sizes);
    for (int c = 0; earlier && c < self->counts.rank; c++) {
        self->sizes[c] += mixing->earlier_sizes[c] / self->largest_weight;
        self->earlier_gains[c] =
            (mixing->kept[c] ? self->sizes[c] : mixing->earlier_sizes[c] / self->largest_weight) *
            (earlier->scales[c] / self->unit);
    }
    for (int c = 0; c < mixing->steering.n_fixed; c++)
        self->fixed_gains[c] =
            self->sizes[c] * fmin(1e15, mixing->steering.fixed.scales[c] / self->unit);
    if (self->embeddings)
        blocks_multiply(self->embeddings->blocks, FEATURES, &self->members, &self->directions);
    return blocks_run(self->blocks, &(BlockUpdate){FEATURES, &self->members, add_up_counts, self});
}

/* Returns the padding's part of the objective, and what the margins leave out of the samples' part.
 */
static double update_components(Mixer *self)
{
    double roots = update_counts(self), mean = 0, objective = 0;
    Factor words = word_rows(self->counts, self->mixing->matrix->n_tail);
    int rank = words.rank;

    factor_sums(self->runtime, &words, NULL, self->totals);
    for (int c = 0; c < rank; c++)
        mean += self->totals[c] / rank;

    double added = self->mixing->like.smoothing * mean;

    self->padding = roots > 0 ? added / roots : 0;
    for (int c = 0; c < rank; c++) {
        self->intercepts[c] = self->totals[c] > 0 ? -log(self->totals[c] + added) : -1e30;
        objective += added > 0 ? added * log(self->totals[c] + added) : 0;
    }
    objective += add_priors(&self->mixing->like, self->totals, rank, self->intercepts);
    return objective -
           blocks_run(self->blocks, &(BlockUpdate){FEATURES, NULL, take_logarithms, self});
}

static void set_members(const Mixer *self, int32_t j, const float *odds, float total)
{
    const Steering *steering = &self->mixing->steering;
    double parts[MAX_RANK];
    bool has_seeds = steering_parts(steering, &self->mixing->matrix->samples[j], parts);
    float *members = factor_row(&self->members, j),
          weight = self->masses[j] > 0 || self->mixing->matrix->samples[j].tail
                       ? (float)self->weights[j]
                       : 0;
    float to_seeds = !has_seeds ? 0 : total > 0 ? weight / 2 : weight;
    float multiplier = total > 0 ? (weight - to_seeds) / total : 0;

    for (int c = 0; c < self->members.rank; c++)
        members[c] = odds[c] > LEAST_MEMBERSHIP ? odds[c] * multiplier : 0;
    for (int c = 0; has_seeds && c < steering->count; c++)
        members[c] += to_seeds * (float)parts[c];
}

/* A sample counts in the objective by the mass of its words, or as 1 if it has only an embedding.
 */
static double importance(const Mixer *self, int32_t j)
{
    return self->masses[j] > 0 || !self->mixing->matrix->samples[j].tail ? self->masses[j]
                                                                         : 1 / self->unit;
}

/* Returns the samples' part of the objective, but for the logarithms of their features' paddings.
 */
static double update_members(void *argument, const ItemBlock *block)
{
    const Mixer *self = argument;
    int rank = self->members.rank, stride = self->members.stride;
    double slope = self->mixing->like.slope, largest[MAX_BLOCK_ITEMS], objective = 0;
    float *odds = block->products;

    for (int row = 0; row < block->count; row++) {
        double mass = self->masses[block->first + row], reciprocal = mass > 1e-30 ? 1 / mass : 0;
        double margins[MAX_RANK], most = -INFINITY;
        const double *intercepts = mass > 0 ? self->intercepts : self->priors;

        for (int c = 0; c < rank; c++)
            margins[c] = odds[row * stride + c] * reciprocal + intercepts[c];
        for (int c = 0; self->embeddings && c < rank; c++)
            margins[c] += ((const float *)factor_row(&self->pulls, block->first + row))[c];
        for (int c = 0; c < rank; c++)
            most = margins[c] > most ? margins[c] : most;
        for (int c = 0; c < rank; c++)
            odds[row * stride + c] = (float)(slope * (margins[c] - most));
        largest[row] = most;
    }
    self->runtime->kernels[SINGLE].exponentials((int64_t)block->count * stride, odds);
    for (int row = 0; row < block->count; row++) {
        int32_t j = block->first + row;
        float total = 0;

        for (int c = 0; c < rank; c++)
            total += odds[row * stride + c];
        set_members(self, j, odds + (int64_t)row * stride, total);
        objective -= self->weights[j] * importance(self, j) *
                     (largest[row] + log((double)total / rank) / slope);
    }
    return objective;
}

/* Σ total·ln(√total) over the features, with the samples' own totals outside the logarithm. */
static double sum_of_log_roots(const Mixer *self, double *mass)
{
    const Matrix *matrix = self->mixing->matrix;
    double *totals = ALLOCATE(self->runtime, double, matrix->n_features), sum = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        for (int32_t i = 0; i < matrix->samples[j].count; i++)
            totals[sample_feature(&matrix->samples[j], i)] +=
                self->weights[j] * (sample_value(&matrix->samples[j], i) / self->unit);
        self->runtime->poll(self->runtime);
    }
    for (int32_t i = 0; i < matrix->n_features; i++) {
        sum += totals[i] > 0 ? totals[i] * log(totals[i]) / 2 : 0;
        *mass += totals[i];
    }
    RELEASE(self->runtime, totals);
    return sum;
}

static void begin_members(Mixer *self, const Factor *start)
{
    const Matrix *matrix = self->mixing->matrix;
    float odds[MAX_RANK];

    self->weights = ALLOCATE(self->runtime, double, matrix->n_samples);
    self->masses = ALLOCATE(self->runtime, double, matrix->n_samples);
    for (int c = 0; self->mixing->earlier && c < start->rank; c++)
        self->largest_weight = fmax(self->largest_weight, self->mixing->earlier_sizes[c]);
    for (int32_t j = 0; j < matrix->n_samples; j++)
        self->largest_weight = fmax(self->largest_weight, sample_weight(matrix, j));
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        float total = 0;

        self->weights[j] = sample_weight(matrix, j) / self->largest_weight;
        self->masses[j] = sample_mass(&matrix->samples[j], self->unit);
        for (int c = 0; c < start->rank; c++)
            total += odds[c] = (float)factor_get(start, j, c);
        set_members(self, j, odds, total);
        self->runtime->poll(self->runtime);
    }
}

static void begin_embeddings(Mixer *self)
{
    const Matrix *matrix = self->mixing->matrix;
    int rank = self->counts.rank;

    self->embeddings = embeddings_create(self->runtime, matrix, rank);
    self->directions = factor_create(self->runtime, matrix->n_tail, rank, SINGLE);
    self->pulls = factor_create(self->runtime, matrix->n_samples, rank, SINGLE);
    self->work += (double)self->embeddings->operand.n_stored * rank;
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        self->most_pull +=
            self->weights[j] * importance(self, j) * PULL * tail_norm(&matrix->samples[j]);
        self->runtime->poll(self->runtime);
    }
}

static void update_pulls(Mixer *self)
{
    Factor sums = embedded_rows(self->counts, self->directions.count);

    factor_assign(self->runtime, &self->directions, &sums);
    set_lengths(self->runtime, &self->directions, PULL);
    blocks_multiply(self->embeddings->blocks, SAMPLES, &self->directions, &self->pulls);
    set_priors(&self->mixing->like, self->sizes, sums.rank, self->priors);
}

/* Takes one step of expectation maximisation, and returns the objective. */
static double step(Mixer *self)
{
    double objective = update_components(self);

    if (self->embeddings)
        update_pulls(self);
    objective +=
        blocks_run(self->blocks, &(BlockUpdate){SAMPLES, &self->likelihoods, update_members, self});
    return fmax(0, objective + self->most_pull - self->log_roots -
                       (self->mass > 0 ? self->mass * log(self->padding) : 0));
}

/* A steep slope makes much of small differences, so those must settle too. */
static double fall_of(const Mixer *self, double before, double after)
{
    return (before - after) / (self->mass + after) * (self->mixing->like.slope / SLOPE_OF_TEXTS);
}

static void record(const Mixer *self, double objective, Fit *fit)
{
    fit->objectives[fit->iterations++] = objective * self->unit * self->largest_weight;
    self->runtime->report(self->runtime, PHASE_SOLVING, fit->iterations, NAN);
}

static void iterate(Mixer *self, Fit *fit)
{
    const Mixing *mixing = self->mixing;
    double objective = INFINITY;

    for (int steps = 1; fit->iterations < mixing->max_iterations; steps++) {
        double before = objective;

        objective = step(self);
        self->earlier = mixing->only_guides ? NULL : mixing->earlier;

        double fall = fabs(fall_of(self, before, objective));

        record(self, objective, fit);
        fit->converged |= fall < mixing->tolerance;
        if (fit->converged && (fall < FINEST_FALL || steps * self->work > FREE_WORK))
            break;
    }
}

/* The unit must suit the earlier counts too, or they could overflow single precision. */
static MatrixSummary summary_with_earlier(const Mixing *mixing)
{
    MatrixSummary summary = *mixing->summary;

    for (int c = 0; mixing->earlier && c < mixing->earlier->values.rank; c++)
        summary.largest = fmax(summary.largest, mixing->earlier->scales[c]);
    return summary;
}

/* Makes the counts a mixture, with its sizes in the unit of the samples' own weights. */
static Learned take_mixture(Mixer *self)
{
    const Mixing *mixing = self->mixing;
    Basis basis = means_of_sums(self->runtime, self->counts, self->sizes, self->unit, &mixing->like,
                                &mixing->steering);

    for (int c = 0; c < basis.values.rank; c++) {
        self->sizes[c] *= self->largest_weight;
        if (mixing->earlier && mixing->kept[c])
            basis_copy_component(self->runtime, &basis, c, mixing->earlier, c);
    }
    return mixture_create(self->runtime, basis, &mixing->like, self->sizes);
}

Fit mix(Runtime *runtime, const Mixing *mixing, const Factor *start)
{
    const Matrix *matrix = mixing->matrix;
    int rank = start->rank;
    MatrixSummary summary = summary_with_earlier(mixing);
    Operand operand = operand_create(runtime, matrix, &summary, SINGLE);
    Mixer *self = ALLOCATE(runtime, Mixer, 1);
    Fit fit = fit_begin(runtime, (Learned){0}, rank, mixing->max_iterations);

    if (matrix->dense)
        runtime->acquire_blas(runtime);
    *self = (Mixer){runtime, mixing, blocks_create(runtime, &operand, rank), operand.unit,
                    .earlier = mixing->earlier};
    self->counts = factor_create(runtime, matrix->n_features, rank, SINGLE);
    self->likelihoods = factor_create(runtime, matrix->n_features, rank, SINGLE);
    self->members = factor_create(runtime, matrix->n_samples, rank, SINGLE);
    begin_members(self, start);
    self->log_roots = sum_of_log_roots(self, &self->mass);
    self->work =
        (double)(operand.n_stored + 8 * ((int64_t)matrix->n_features + matrix->n_samples)) *
        self->counts.stride;
    if (matrix->n_tail > 0)
        begin_embeddings(self);
    iterate(self, &fit);
    (void)update_counts(self);
    if (self->embeddings)
        embeddings_release(runtime, self->embeddings);
    factor_release(runtime, &self->directions);
    factor_release(runtime, &self->pulls);

    blocks_release(self->blocks);
    operand_release(runtime, &operand);
    factor_release(runtime, &self->likelihoods);
    factor_release(runtime, &self->members);
    factor_convert(runtime, &self->counts, DOUBLE);
    fit.learned = take_mixture(self);
    fit.objective = fit.objectives[fit.iterations - 1];
    fit.reached_limit = !fit.converged;
    RELEASE(runtime, self->weights);
    RELEASE(runtime, self->masses);
    RELEASE(runtime, self);
    return fit;
}

void measure_mixed(Runtime *runtime, const Matrix *matrix, Fit *fit)
{
    double objective = fit->objective;

    runtime->report(runtime, PHASE_PROJECTING, fit->iterations, NAN);
    fit_measure(runtime, matrix, false, fit);
    fit->objective = objective;
}
