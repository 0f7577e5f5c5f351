/*
 * A linear classifier with one pass per step.
 *
 * Objective: as in separator.c.
 * Step:      quasi-Newton, from a fit of the drawn samples. A pass adds up the gradient. Some drawn
 *            samples are left out of all passes. They calibrate the result, which then learns them.
 * Storage:   seven rows for each feature in single precision, and nothing for each sample.
 * Cost:      2k·nnz multiply-adds per step.
 */
#include <float.h>

#include "core/families/linear/calibration.h"
#include "core/families/linear/lesson.h"
#include "core/families/linear/quasi_newton.h"
#include "core/fit/fit.h"
#include "core/fit/scorer.h"
#include "core/fit/stream.h"
#include <string.h>

/* The relative fall of the objective at which the passes end, for a tolerance of 1. */
#define FALL 0.04

/*
 * The products are the gradient, and the usage its row for the intercepts. The losses are by label,
 * and row l of the Gram matrix is the weight of l's samples that have a loss in each.
 */
void linear_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Scores *scores,
                const Summing *summing)
{
    int rank = sums->gram.rank;
    double signs[MAX_RANK], pulls[MAX_RANK], strengths[MAX_RANK];

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];
        double weight = sample_weight(matrix, j);

        scores_strengths(scores, j, strengths);
        add_multiple(sums->strengths, weight, strengths, rank);
        sums->squared_norm += weight * pow(sample_norm(sample) / summing->unit, 2);
        if (summing->targets.classes[j] == NO_LABEL || sample_length(sample) == 0 || weight == 0)
            continue;

        LabelSet own = target_labels(&summing->targets, j);
        double cost = sample_cost(weight, own, summing->costs, summing->costs[rank]);

        find_signs(own, rank, signs);
        for (int c = 0; c < rank; c++) {
            double miss = fmin(1e30, shortfall(factor_get(&scores->values, j, c), signs[c]));

            sums->losses[c] += cost * miss * miss;
            sums->usage[c] += pulls[c] = -2 * cost * miss * signs[c];
            for (int32_t i = 0; miss > 0 && i < own.count; i++)
                ((double *)factor_row(&sums->gram, own.members[i]))[c] += weight;
        }
        sums_add_products(runtime, sums, sample, summing->unit, pulls);
    }
}

typedef struct Passes {
    Runtime *runtime;
    Stream *stream;
    Linear *linear;
    int32_t n_features;
    int rank;
    double *squares;            /* by feature, and then the intercept's: the sum over all samples */
    double stiffness[MAX_RANK]; /* by label: of an average sample's margin */
    const Sums *latest;
} Passes;

/* About how far a weight can move for a given rise of the objective. */
static double unit_of(const Passes *self, int32_t feature, int label)
{
    return 1 / sqrt(1 + self->squares[feature] * self->stiffness[label]);
}

static Learned learned_at(const Passes *self, const float *point)
{
    Factor weights = factor_create(self->runtime, self->n_features, self->rank, DOUBLE);

    for (int32_t i = 0; i <= self->n_features; i++) {
        double *row = i < self->n_features ? factor_row(&weights, i) : self->linear->intercepts;

        for (int c = 0; c < self->rank; c++)
            row[c] = *point++ * unit_of(self, i, c) + 0.0;
        self->runtime->poll(self->runtime);
    }
    return linear_of_scaled(self->runtime, weights, self->linear, SINGLE);
}

/* What a sum over samples' values comes to for the scaled ones, given the sum of what multiplied
 * them. */
static double scaled_sum(const Scaling *scaling, int32_t feature, double sum, double of_ones)
{
    return scaling->scales ? (sum - scaling->centers[feature] * of_ones) * scaling->scales[feature]
                           : sum;
}

static void evaluate(void *argument, const float *point, float *gradient, double *objectives)
{
    Passes *self = argument;

    self->stream->end_pass(self->stream);

    Learned learned = learned_at(self, point);
    const Sums *sums = self->latest =
        self->stream->pass(self->stream, (Pass){&linear_family, &learned, .uses_up = true});

    memcpy(objectives, sums->losses, sizeof(double) * self->rank);
    for (int32_t i = 0; i <= self->n_features; i++) {
        for (int c = 0; c < self->rank; c++) {
            double unit = unit_of(self, i, c), weight = *point++ * unit;
            double pull =
                i == self->n_features
                    ? INTERCEPT_VALUE * sums->usage[c]
                    : scaled_sum(&self->linear->history->scaling, i,
                                 factor_get(&sums->products, i, c) * self->stream->summing.unit,
                                 sums->usage[c]);

            objectives[c] += weight * weight / 2;
            *gradient++ = (float)fmax(-1e15, fmin(1e15, (weight + pull) * unit));
        }
        self->runtime->poll(self->runtime);
    }
}

/* Gives an average scale to the sparse features that no drawn sample has, and bounds all values. */
static void complete_scaling(const Passes *self, bool dense)
{
    const Scaling *scaling = &self->linear->history->scaling;
    Summing *summing = &self->stream->summing;
    double mean = 0, count = 0;

    summing->lows = ALLOCATE(self->runtime, double, self->n_features);
    summing->highs = ALLOCATE(self->runtime, double, self->n_features);
    for (int32_t i = 0; i < self->n_features; i++)
        mean += scaling->scales[i] > 0 ? (scaling->scales[i] - mean) / ++count : 0;
    for (int32_t i = 0; i < self->n_features; i++) {
        if (!dense && scaling->scales[i] == 0 && mean > 0) {
            scaling->scales[i] = mean;
            scaling->reaches[i] = 10 / mean;
        }
        summing->lows[i] =
            fmax(-MAX_MAGNITUDE, scaling->centers[i] - LATER_REACH * scaling->reaches[i]);
        summing->highs[i] =
            fmin(MAX_MAGNITUDE, scaling->centers[i] + LATER_REACH * scaling->reaches[i]);
    }
}

/* One pass gives the history the sizes and the means of all samples. Their squares are estimated.
 */
static void find_means(Passes *self, bool dense)
{
    History *history = self->linear->history;
    const Sums *sums = self->stream->pass(self->stream, (Pass){0});
    double *column = ALLOCATE(self->runtime, double, self->n_features), of_drawn = 0, total = 0,
           squares = 0;

    for (int c = 0; c < self->rank; c++) {
        of_drawn += history->sizes[c];
        total += history->sizes[c] = sums->strengths[c];
        for (int32_t i = 0; i < self->n_features; i++)
            self->squares[i] +=
                fabs(column[i] = scaled_sum(&history->scaling, i, factor_get(&sums->products, i, c),
                                            sums->strengths[c]));
        blend_row(self->runtime, &history->means[c], 0, column, self->n_features,
                  sums->strengths[c]);
    }
    history->weight = of_drawn > 0 ? history->weight * (total / of_drawn) : total;
    total = DBL_MIN;
    for (int32_t i = 0; i < self->n_features; i++) {
        total += self->squares[i];
        squares += history->squares[i];
    }
    /* The drawn samples miss many rare features, whose values are taken to be usual ones. */
    for (int32_t i = 0; i < self->n_features; i++) {
        history->squares[i] =
            fmax(history->squares[i], dense ? 0 : self->squares[i] / total * squares);
        self->squares[i] = history->squares[i] * history->weight;
    }
    self->squares[self->n_features] = INTERCEPT_VALUE * INTERCEPT_VALUE * history->weight;
    RELEASE(self->runtime, column);
}

static void set_costs(Passes *self)
{
    const History *history = self->linear->history;
    double *costs = self->stream->summing.costs;

    find_label_costs(history, history->sizes, self->rank, costs);
    costs[self->rank] = history->cost;
    for (int label = 0; history->weight > 0 && label < self->rank; label++)
        for (int32_t i = 0; i < history->activity[label].count; i++)
            self->stiffness[history->activity[label].entries[i].index] +=
                2 * costs[label] * history->sizes[label] / history->weight *
                history->activity[label].entries[i].value;
    /* A label that no drawn sample has will have losses too. */
    for (int c = 0; c < self->rank; c++)
        self->stiffness[c] = fmax(self->stiffness[c], history->cost / self->rank);
}

/* Takes the start's weights over, and returns them for scaled samples in the units of the search.
 */
static float *point_of(const Passes *self, Basis *start)
{
    float *point = ALLOCATE(self->runtime, float, ((int64_t)self->n_features + 1) * self->rank),
          *next = point;

    factor_scale(self->runtime, &start->values, start->scales);
    weights_to_scaled(self->runtime, &self->linear->history->scaling, &start->values,
                      self->linear->intercepts);
    for (int32_t i = 0; i <= self->n_features; i++) {
        const double *row =
            i < self->n_features ? factor_row(&start->values, i) : self->linear->intercepts;

        for (int c = 0; c < self->rank; c++)
            *next++ = (float)(row[c] / unit_of(self, i, c));
        self->runtime->poll(self->runtime);
    }
    basis_release(self->runtime, start);
    return point;
}

/* Runs the passes, and returns the weights as they then are. */
static Fit run_passes(Passes *self, Basis *start, const SolveSettings *settings)
{
    History *history = self->linear->history;
    Fit fit = fit_begin(self->runtime, (Learned){0}, self->rank, settings->max_iterations);
    QuasiNewton search = {(int64_t)self->n_features + 1,
                          self->rank,
                          point_of(self, start),
                          evaluate,
                          self,
                          FALL * settings->tolerance,
                          settings->max_iterations,
                          fit.objectives};

    quasi_newton_run(self->runtime, &search);
    shares_of(self->latest->strengths, self->rank, fit.shares);
    for (int c = 0; c < self->rank; c++)
        blend_row(self->runtime, &history->activity[c], 0, factor_row(&self->latest->gram, c),
                  self->rank, history->sizes[c]);
    self->stream->end_pass(self->stream);
    fit.learned = learned_at(self, search.point);
    fit.error = NAN;
    fit.iterations = search.iterations;
    fit.objective = fit.objectives[fit.iterations - 1];
    fit.converged = search.converged;
    fit.reached_limit = !search.converged;
    RELEASE(self->runtime, search.point);
    return fit;
}

/* Calibrates by the samples that the passes have left out, and then learns them. */
static Learned finish(Runtime *runtime, Learned learned, const Matrix *matrix,
                      const Targets *targets, const SolveSettings *settings)
{
    Lesson lesson = lesson_begin(runtime, matrix, targets);
    Factor margins = score_once(runtime, &learned, (Objective){0}, matrix);

    for (int32_t row = 0; row < lesson.count; row++)
        memmove(factor_row(&margins, row), factor_row(&margins, lesson.samples[row]),
                sizeof(double) * margins.rank);
    margins.count = lesson.count;
    calibrate(runtime, &(HeldOut){matrix, targets, lesson.weights, lesson.samples, margins}, 1,
              learned.state);
    factor_release(runtime, &margins);
    lesson_release(runtime, &lesson);
    return linear_update(runtime, &(Updating){matrix, .targets = *targets, .earlier = learned,
                                              .earlier_rank = targets->n_labels, .decay = 1,
                                              .tolerance = settings->tolerance,
                                              .max_iterations = settings->max_iterations})
        .learned;
}

Fit linear_fit_by_scan(Runtime *runtime, Stream *stream, const Fitting *fitting)
{
    int rank = fitting->targets.n_labels;
    bool dense = fitting->matrix->dense;
    Fit start = stream->fit_drawn(stream, fitting);
    Passes self = {runtime,
                   stream,
                   start.learned.state,
                   fitting->matrix->n_features,
                   rank,
                   ALLOCATE(runtime, double, (int64_t)fitting->matrix->n_features + 1)};

    stream->summing.costs = ALLOCATE(runtime, double, rank + 1);
    if (stream->has_drawn_all) {
        (void)stream->pass(stream, (Pass){&linear_family, &start.learned, .only_measures = true});
        return start;
    }
    if (self.linear->history->scaling.scales)
        complete_scaling(&self, dense);
    find_means(&self, dense);
    stream->end_pass(stream);
    set_costs(&self);

    Fit fit = run_passes(&self, &start.learned.basis, &fitting->settings);

    runtime->report(runtime, PHASE_PROJECTING, fit.iterations, NAN);
    fit.learned =
        finish(runtime, fit.learned, &stream->held, &stream->held_targets, &fitting->settings);
    RELEASE(runtime, self.squares);
    return fit;
}
