/* A whole fit of a linear classifier in memory. */
#include "core/families/linear/linear.h"

#include <math.h>

#include "core/data/copies.h"
#include "core/families/linear/calibration.h"
#include "core/families/linear/separator.h"
#include "core/fit/fit.h"
#include "core/fit/scorer.h"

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

typedef struct Learning {
    Runtime *runtime;
    const SolveSettings *settings;
    Lesson lesson;
    Separator *separator;
    int32_t *leaders;
} Learning;

/* Shuffles the samples and then orders them by class, so that every n-th one makes a fair fold. */
#define NO_FOLD (-1)

/* Shuffles the leaders and then orders them by class, so that every n-th one makes a fair fold. */
static int32_t *deal_leaders(const Learning *self, Random random, int32_t *count)
{
    const Lesson *lesson = &self->lesson;
    const int32_t *classes = lesson->targets->classes, *end = lesson->samples + lesson->count;
    int32_t *dealt = ALLOCATE(self->runtime, int32_t, lesson->count);
    int32_t *starts = ALLOCATE(self->runtime, int32_t, lesson->targets->n_classes + 1);

    random_shuffle(random, lesson->samples, lesson->count);
    for (const int32_t *j = lesson->samples; j < end; j++)
        starts[classes[*j] + 1] += leader_of(self->leaders, *j) == *j;
    for (int32_t i = 0; i < lesson->targets->n_classes; i++)
        starts[i + 1] += starts[i];
    *count = starts[lesson->targets->n_classes];
    for (const int32_t *j = lesson->samples; j < end; j++)
        if (leader_of(self->leaders, *j) == *j)
            dealt[starts[classes[*j]]++] = *j;
    RELEASE(self->runtime, starts);
    return dealt;
}

/* Returns each sample's fold. A label's only sample has none, or the label could not be learned. */
static int32_t *deal_folds(const Learning *self, Random random)
{
    const Lesson *lesson = &self->lesson;
    int32_t count, *dealt = deal_leaders(self, random, &count),
                   *folds = ALLOCATE(self->runtime, int32_t, lesson->matrix->n_samples);
    int32_t n_folds =
        (int32_t)larger(FOLDS, smaller(count, divide_up(lesson->count, MOST_HELD_OUT)));

    for (int32_t place = 0; place < count; place++) {
        int32_t j = dealt[place];
        bool is_alone = !lesson->targets->sets &&
                        lesson->sizes[lesson->targets->classes[j]] == lesson->weights[j];

        folds[j] = is_alone ? NO_FOLD : place % n_folds;
    }
    for (int32_t j = 0; j < lesson->matrix->n_samples; j++)
        folds[j] = folds[leader_of(self->leaders, j)];
    RELEASE(self->runtime, dealt);
    return folds;
}

/* Where equal rows do not share a fold, one that stands for many would be on both sides of any. */
static bool is_on_both_sides(const Learning *self, int32_t j)
{
    return self->leaders[j] == NO_LEADER && self->lesson.weights[j] >= FOLDS;
}

/*
 * Returns margins of samples that the separator has not seen. It is left fitted to the last fold's
 * others, which is a good start for all samples.
 */
static HeldOut hold_out(const Learning *self, Random random)
{
    Runtime *runtime = self->runtime;
    const Lesson *lesson = &self->lesson;
    int32_t *folds = deal_folds(self, random_branch(random, FOLDS)),
            *learned = ALLOCATE(runtime, int32_t, lesson->count);
    int32_t room = (int32_t)smaller(lesson->count, ENOUGH_HELD_OUT + MOST_HELD_OUT), n_held = 0;
    HeldOut held = {lesson->matrix, lesson->targets, lesson->weights,
                    ALLOCATE(runtime, int32_t, room),
                    factor_create(runtime, room, lesson->targets->n_labels, DOUBLE)};

    for (int32_t fold = 0; fold < FOLDS && n_held < ENOUGH_HELD_OUT; fold++) {
        Separation others = {learned, .random = random_branch(random, fold),
                             .tolerance = ROUGH_TOLERANCE,
                             .max_iterations = self->settings->max_iterations};
        int32_t first = n_held;

        for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++) {
            if (folds[*j] == fold && n_held < room)
                held.samples[n_held++] = *j;
            if (folds[*j] != fold || is_on_both_sides(self, *j))
                others.samples[others.count++] = *j;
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
    RELEASE(runtime, folds);
    RELEASE(runtime, learned);
    return held;
}

static void learn_from_all(const Learning *self, Separation *all)
{
    const Lesson *lesson = &self->lesson;
    double work =
        (double)(lesson->n_entries + 1) * (double)divide_up(lesson->targets->n_labels, 16);
    Separation further;

    separator_run(self->separator, all);
    further = *all;
    further.converged = false;
    further.tolerance *= FINER;
    further.max_iterations = (int)fmin(all->max_iterations, FREE_ENTRIES / work);
    separator_run(self->separator, &further);
    all->iterations = further.iterations;
}

/* Measures the weights as they will be stored, and fills in the history. Returns the loss. */
static double measure(Runtime *runtime, const Lesson *lesson, Fit *fit)
{
    Scorer *scorer = scorer_create(runtime, &fit->learned, (Objective){0});
    Scores scores = score(runtime, scorer, (ProjectionRequest){lesson->matrix});
    double loss = 0, signs[MAX_RANK];

    fit_measure_shares(runtime, lesson->matrix, &scores, fit);
    lesson_remember(runtime, lesson, &scores.values, ((Linear *)fit->learned.state)->history);
    for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++) {
        const double *margins = factor_row(&scores.values, *j);

        find_signs(target_labels(lesson->targets, *j), scores.values.rank, signs);
        for (int c = 0; c < scores.values.rank; c++)
            loss += lesson->costs[*j] * shortfall(margins[c], signs[c]) *
                    shortfall(margins[c], signs[c]);
        runtime->poll(runtime);
    }
    scores_release(runtime, &scores);
    scorer_release(runtime, scorer);
    return loss;
}

/* Weights that are mostly below 1 say which samples matter more, and not that there are few. */
static History *begin_history(Runtime *runtime, const Fitting *fitting, const Lesson *lesson)
{
    double mean_weight =
        lesson->count > 0 ? fmax(1 / MAX_MAGNITUDE, lesson->weight / lesson->count) : 1;
    History settings = {.cost = 1 / fitting->regularization / fmin(1, mean_weight),
                        .balances = fitting->balances};

    if (fitting->rescales)
        settings.scaling = choose_scaling(runtime, lesson->matrix, lesson->weights);
    return history_create(runtime, &settings, lesson->matrix->n_features,
                          lesson->targets->n_labels);
}

static void calibrate_by_folds(Learning *self, Random random, Linear *linear)
{
    const Lesson *lesson = &self->lesson;
    Targets teaching = *lesson->targets;

    teaching.classes = ALLOCATE(self->runtime, int32_t, lesson->matrix->n_samples);
    for (int32_t j = 0; j < lesson->matrix->n_samples; j++)
        teaching.classes[j] = lesson->weights[j] > 0 ? lesson->targets->classes[j] : NO_LABEL;
    self->leaders = find_leaders(self->runtime, lesson->matrix, &teaching, FOLDS);

    HeldOut held = hold_out(self, random);

    calibrate(self->runtime, &held, 1, linear);
    factor_release(self->runtime, &held.margins);
    RELEASE(self->runtime, held.samples);
    RELEASE(self->runtime, teaching.classes);
    RELEASE(self->runtime, self->leaders);
}

Fit linear_fit(Runtime *runtime, const Fitting *fitting)
{
    const SolveSettings *settings = &fitting->settings;
    Learning self = {runtime, settings, lesson_begin(runtime, fitting->matrix, &fitting->targets)};
    Lesson *lesson = &self.lesson;
    Random random = random_branch(settings->seed, 0);
    int rank = fitting->targets.n_labels;

    assert(rank >= 1 && rank <= MAX_RANK && fitting->regularization > 0);
    runtime->report(runtime, PHASE_STARTING, 0, NAN);

    Linear *linear =
        linear_create(runtime, &fitting->targets, begin_history(runtime, fitting, lesson));
    Fit fit = fit_begin(runtime, (Learned){0}, rank, settings->max_iterations);
    Separation all = {lesson->samples,
                      lesson->count,
                      .random = random_branch(random, 1),
                      .tolerance = settings->tolerance,
                      .max_iterations = settings->max_iterations,
                      .objectives = fit.objectives};
    double squares;

    lesson_prepare(runtime, lesson, linear->history, 1,
                   settings->tolerance < FINEST_SINGLE_TOLERANCE ? DOUBLE : SINGLE);
    self.separator = separator_create(runtime, lesson);
    calibrate_by_folds(&self, random_branch(random, 0), linear);
    learn_from_all(&self, &all);
    runtime->report(runtime, PHASE_PROJECTING, all.iterations, NAN);

    Factor weights =
        separator_weights(self.separator, negligible_weight(lesson, settings->tolerance),
                          linear->intercepts, &squares);

    separator_release(self.separator);
    fit.learned = linear_of_scaled(runtime, weights, linear, lesson->precision);
    fit.error = NAN;
    fit.iterations = all.iterations;
    fit.converged = all.converged;
    fit.reached_limit = !all.converged;
    fit.objective = fit.objectives[fit.iterations - 1] =
        squares / 2 + measure(runtime, lesson, &fit);
    lesson_release(runtime, lesson);
    return fit;
}
