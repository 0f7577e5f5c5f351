/* A whole fit of a linear classifier in memory. */
#include "core/families/linear/linear.h"

#include <math.h>

#include "core/families/linear/calibration.h"
#include "core/families/linear/separator.h"

/* One fold is held out. A small table holds out further ones in turn, and a large one less. */
#define FOLDS 7
#define ENOUGH_HELD_OUT 300
#define MOST_HELD_OUT 5000

/* Calibration needs the margins only roughly. */
#define ROUGH_TOLERANCE 0.8

/* A small table costs next to nothing, so it goes on towards a far finer tolerance. */
#define FREE_ENTRIES 1e7
#define FINER 1e-3

/* Single precision cannot tell smaller gradients from its noise. */
#define FINEST_SINGLE_TOLERANCE 1e-4

/* Small weights are dropped, if all of them together could move a usual margin by at most this. */
#define NEGLIGIBLE_MARGIN 0.05
#define FEW_WEIGHTS 100000

/* These keep a dual variable and its square within single precision. */
#define LEAST_COST 1e-15
#define LARGEST_COST 1e15

typedef struct Learning {
    Runtime *runtime;
    const Matrix *matrix;
    const Targets *targets;
    const Fitting *fitting;
    double *weights;  /* by sample; 0 for one that teaches nothing */
    int32_t *samples; /* those that have a weight */
    int32_t count;
    Separator *separator;
} Learning;

/*
 * Gives every label the same total weight. A sample with several takes the mean of their
 * multipliers.
 */
static void balance(const Learning *self)
{
    double totals[MAX_RANK] = {0}, mean = 0;
    int n_present = 0;

    for (const int32_t *j = self->samples; j < self->samples + self->count; j++) {
        LabelSet own = target_labels(self->targets, *j);

        for (int32_t i = 0; i < own.count; i++) {
            n_present += totals[own.members[i]] == 0;
            totals[own.members[i]] += self->weights[*j];
            mean += self->weights[*j];
        }
    }
    mean /= n_present;
    for (const int32_t *j = self->samples; j < self->samples + self->count; j++) {
        LabelSet own = target_labels(self->targets, *j);
        double weight = own.count > 0 ? 0 : self->weights[*j];

        for (int32_t i = 0; i < own.count; i++)
            weight += self->weights[*j] / totals[own.members[i]] * mean / own.count;
        self->weights[*j] = weight;
    }
}

static void choose_samples(Learning *self)
{
    const Matrix *matrix = self->matrix;
    self->weights = ALLOCATE(self->runtime, double, matrix->n_samples);
    self->samples = ALLOCATE(self->runtime, int32_t, matrix->n_samples);
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        if (self->targets->classes[j] != NO_LABEL && matrix->samples[j].count > 0 &&
            sample_weight(matrix, j) > 0) {
            self->weights[j] = sample_weight(matrix, j);
            self->samples[self->count++] = j;
        }
    }
    if (self->fitting->balances)
        balance(self);
}

/* Shuffles the samples and then orders them by class, so that every n-th one makes a fair fold. */
static int32_t *deal_samples(const Learning *self, Random random)
{
    const int32_t *classes = self->targets->classes;
    int32_t *dealt = ALLOCATE(self->runtime, int32_t, self->count);
    int32_t *starts = ALLOCATE(self->runtime, int32_t, self->targets->n_classes + 1);

    random_shuffle(random, self->samples, self->count);
    for (int32_t i = 0; i < self->count; i++)
        starts[classes[self->samples[i]] + 1]++;
    for (int32_t i = 0; i < self->targets->n_classes; i++)
        starts[i + 1] += starts[i];
    for (int32_t i = 0; i < self->count; i++)
        dealt[starts[classes[self->samples[i]]]++] = self->samples[i];
    RELEASE(self->runtime, starts);
    return dealt;
}

/* Without its only sample a label could not be learned, which the final fit will not suffer. */
static bool is_alone(const Learning *self, const int32_t *dealt, int32_t place)
{
    const int32_t *classes = self->targets->classes;

    return !self->targets->sets &&
           (place == 0 || classes[dealt[place - 1]] != classes[dealt[place]]) &&
           (place == self->count - 1 || classes[dealt[place + 1]] != classes[dealt[place]]);
}

/* A row that stands for many would, as many rows, be on both sides of any fold. */
static bool is_repeated(const Learning *self, int32_t j)
{
    return sample_weight(self->matrix, j) >= FOLDS;
}

/*
 * Returns margins of samples that the separator has not seen. It is left fitted to the last fold's
 * others, which is a good start for all samples.
 */
static HeldOut hold_out(const Learning *self, Random random)
{
    Runtime *runtime = self->runtime;
    int32_t *dealt = deal_samples(self, random_branch(random, FOLDS));
    int32_t n_folds = (int32_t)larger(FOLDS, divide_up(self->count, MOST_HELD_OUT)), n_held = 0;
    int32_t room = (int32_t)smaller(self->count, ENOUGH_HELD_OUT + MOST_HELD_OUT);
    HeldOut held = {factor_create(runtime, room, self->targets->n_labels, DOUBLE),
                    ALLOCATE(runtime, int32_t, room), self->matrix};

    for (int32_t fold = 0; fold < FOLDS && n_held < ENOUGH_HELD_OUT; fold++) {
        Separation others = {self->samples, .random = random_branch(random, fold),
                             .tolerance = ROUGH_TOLERANCE,
                             .max_iterations = self->fitting->settings.max_iterations};
        int32_t first = n_held;

        for (int32_t place = 0; place < self->count; place++) {
            bool is_held = place % n_folds == fold && !is_alone(self, dealt, place);

            if (is_held)
                held.samples[n_held++] = dealt[place];
            if (!is_held || is_repeated(self, dealt[place]))
                others.samples[others.count++] = dealt[place];
        }
        if (n_held == first)
            continue;
        if (first > 0)
            separator_reset(self->separator);
        separator_run(self->separator, &others);

        Factor margins = separator_margins(self->separator, held.samples + first, n_held - first);

        memcpy(factor_row(&held.margins, first), margins.values,
               sizeof(double) * margins.count * margins.stride);
        factor_release(runtime, &margins);
    }
    held.margins.count = n_held;
    memcpy(self->samples, dealt, sizeof(int32_t) * self->count);
    RELEASE(runtime, dealt);
    return held;
}

static void learn_from_all(const Learning *self, int64_t n_entries, Separation *all)
{
    double work = (double)(n_entries + 1) * (double)divide_up(self->targets->n_labels, 16);
    Separation further;

    separator_run(self->separator, all);
    further = *all;
    further.converged = false;
    further.tolerance *= FINER;
    further.max_iterations = (int)fmin(all->max_iterations, FREE_ENTRIES / work);
    separator_run(self->separator, &further);
    all->iterations = further.iterations;
}

/* Only a large sparse model drops weights. Low costs make all weights small, and the bound too. */
static double least_weight(const Learning *self, int64_t n_entries, const double *costs)
{
    const Matrix *matrix = self->matrix;
    double mean_cost = 0;

    if (matrix->dense || (int64_t)matrix->n_features * self->targets->n_labels < FEW_WEIGHTS ||
        self->count == 0)
        return 0;
    for (int32_t i = 0; i < self->count; i++)
        mean_cost += costs[self->samples[i]] / self->count;
    return fmin(1, mean_cost) * fmin(self->fitting->settings.tolerance,
                                     NEGLIGIBLE_MARGIN / sqrt((double)n_entries / self->count));
}

/* Measures the weights as they will be stored. Returns the loss. */
static double measure(const Learning *self, const double *costs, Fit *fit)
{
    const Matrix *matrix = self->matrix;
    Runtime *runtime = self->runtime;
    Scorer *scorer = scorer_create(runtime, &fit->learned, (Objective){0});
    Scores scores = score(runtime, scorer, (ProjectionRequest){matrix});
    Factor margins = scores.values;
    double loss = 0;

    fit_measure_shares(runtime, matrix, &scores, fit);
    for (const int32_t *j = self->samples; j < self->samples + self->count; j++) {
        LabelSet own = target_labels(self->targets, *j);
        double *row = factor_row(&margins, *j);

        for (int32_t i = 0; i < own.count; i++)
            row[own.members[i]] *= -1;
        for (int c = 0; c < margins.rank; c++)
            loss += row[c] > -1 ? costs[*j] * (1 + row[c]) * (1 + row[c]) : 0;
        runtime->poll(runtime);
    }
    scores_release(runtime, &scores);
    scorer_release(runtime, scorer);
    return loss;
}

Fit linear_fit(Runtime *runtime, const Fitting *fitting)
{
    const Matrix *matrix = fitting->matrix;
    const Targets *targets = &fitting->targets;
    const SolveSettings *settings = &fitting->settings;
    Learning self = {runtime, matrix, targets, fitting};
    Random random = random_branch(settings->seed, 0);
    Linear *linear = ALLOCATE(runtime, Linear, 1);
    double *costs = ALLOCATE(runtime, double, matrix->n_samples), squares;

    assert(targets->n_labels >= 1 && targets->n_labels <= MAX_RANK && fitting->regularization > 0);
    runtime->report(runtime, PHASE_STARTING, 0, NAN);
    choose_samples(&self);
    for (const int32_t *j = self.samples; j < self.samples + self.count; j++)
        costs[*j] =
            fmax(LEAST_COST, fmin(LARGEST_COST, self.weights[*j] / fitting->regularization));

    Standardized copy =
        standardized_create(runtime, matrix, self.weights, fitting->rescales,
                            settings->tolerance < FINEST_SINGLE_TOLERANCE ? DOUBLE : SINGLE);

    self.separator = separator_create(runtime, &copy, matrix->n_samples, targets, costs);

    int64_t n_entries = copy.lines.offsets[matrix->n_samples];
    HeldOut held = hold_out(&self, random_branch(random, 0));
    Separation all = {self.samples,
                      self.count,
                      .random = random_branch(random, 1),
                      .tolerance = settings->tolerance,
                      .max_iterations = settings->max_iterations,
                      .objectives = ALLOCATE(runtime, double, settings->max_iterations)};

    *linear =
        (Linear){targets->sets != NULL, .intercepts = ALLOCATE(runtime, double, targets->n_labels)};
    calibrate(runtime, &held, targets, linear);
    factor_release(runtime, &held.margins);
    RELEASE(runtime, held.samples);
    learn_from_all(&self, n_entries, &all);
    runtime->report(runtime, PHASE_PROJECTING, all.iterations, NAN);

    Fit fit = {.learned = {fitting->family,
                           separator_basis(self.separator, least_weight(&self, n_entries, costs),
                                           linear->intercepts, &squares),
                           linear},
               .shares = ALLOCATE(runtime, double, targets->n_labels),
               .error = NAN,
               .iterations = all.iterations,
               .objectives = all.objectives,
               .converged = all.converged,
               .reached_limit = !all.converged};

    separator_release(self.separator);
    standardized_release(runtime, &copy);

    fit.objective = fit.objectives[fit.iterations - 1] = squares / 2 + measure(&self, costs, &fit);
    RELEASE(runtime, costs);
    RELEASE(runtime, self.weights);
    RELEASE(runtime, self.samples);
    return fit;
}
