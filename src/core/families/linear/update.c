/* An update of a linear classifier: it learns the new samples, while its history speaks for the
 * old. */
#include "core/data/copies.h"
#include "core/families/linear/calibration.h"
#include "core/families/linear/relearning.h"
#include "core/families/linear/stiffness.h"
#include "core/fit/fit.h"

/* One in so many samples is learned last, so that it can first calibrate. */
#define FOLDS 5
#define MOST_HELD_OUT 5000

/* Recent samples say more about the margins as they are now, so they count double in calibration.
 */
#define RECENCY 2

/* The relative fall of the objective at which the steps end, for a tolerance of 1. */
#define FALL 0.02
#define ROUGH 5
#define MOST_STEPS 100

/* A new label's margin is taken to matter to the old samples as much as an average one does. */
static Sample carry_activity(Runtime *runtime, Sample old, int earlier_rank, int rank)
{
    Sample row = sample_copy(runtime, old);
    double added[MAX_RANK] = {0}, mean = 0;

    for (int32_t i = 0; i < old.count; i++)
        mean += old.entries[i].value / earlier_rank;
    for (int c = earlier_rank; c < rank; c++)
        added[c] = mean;
    blend_row(runtime, &row, 1, added, rank, 0);
    return row;
}

/* The history over the new features and labels, after its decay. */
static History *carry_history(Runtime *runtime, const Updating *updating, const Lesson *lesson)
{
    const History *old = ((const Linear *)updating->earlier.state)->history;
    History *history =
        history_create(runtime, old, updating->matrix->n_features, updating->targets.n_labels);
    Scaling *scaling = &history->scaling;

    /* A feature that has no scale yet takes it from the new samples. */
    if (old->scaling.scales)
        *scaling = choose_scaling(runtime, updating->matrix, lesson->weights);
    history->weight = updating->decay * old->weight;
    for (int32_t i = 0; i < old->n_features; i++) {
        int32_t row = updating->rows ? updating->rows[i] : i;

        if (row >= 0)
            history->squares[row] =
                old->squares[i] *
                (updating->ratios ? updating->ratios[row] * updating->ratios[row] : 1);
        if (row >= 0 && old->scaling.scales && old->scaling.scales[i] > 0) {
            scaling->centers[row] = old->scaling.centers[i];
            scaling->scales[row] = old->scaling.scales[i];
            scaling->reaches[row] = old->scaling.reaches[i];
        } else if (row >= 0 && old->scaling.scales) {
            scaling_move_center(scaling, row, history->n_features, old->scaling.centers[i]);
        }
    }
    for (int c = 0; c < updating->earlier_rank; c++) {
        Sample *mean = &history->means[c];

        history->sizes[c] = updating->decay * old->sizes[c];
        history->activity[c] = carry_activity(runtime, old->activity[c], updating->earlier_rank,
                                              updating->targets.n_labels);
        *mean = sample_copy(runtime, old->means[c]);
        sample_renumber(mean, updating->rows);
        for (int32_t i = 0; updating->ratios && i < mean->count; i++)
            mean->entries[i].value =
                (float)(mean->entries[i].value * updating->ratios[mean->entries[i].index]);
    }
    return history;
}

/* The penalty stays while the old samples fade, so each weight shrinks as far as they let it. */
static void let_weights_decay(Runtime *runtime, const Updating *updating, const History *history,
                              const Factor *of_margins, double *intercepts)
{
    const Factor *weights = &updating->earlier.basis.values;
    Factor stiffness = weight_stiffness(runtime, history, of_margins, updating->matrix->dense, NULL,
                                        weights->count + 1);

    for (int32_t i = 0; i <= weights->count; i++) {
        double *row = i < weights->count ? factor_row(weights, i) : intercepts;

        for (int c = 0; c < (i < weights->count ? weights->rank : updating->earlier_rank); c++)
            row[c] *= 1 - (1 - updating->decay) / (1 + factor_get(&stiffness, i, c));
        runtime->poll(runtime);
    }
    factor_release(runtime, &stiffness);
}

/*
 * Weighs samples for calibration, so that their total is the part of the way that it should move.
 * Each label keeps its say, however many of the new samples another one has.
 */
static double weight_in_calibration(const Lesson *lesson, const History *history, int32_t j)
{
    LabelSet own = target_labels(lesson->targets, j);
    double weight = own.count > 0 ? 0 : 1 / (history->weight + lesson->weight);

    for (int32_t i = 0; i < own.count; i++) {
        double old = history->sizes[own.members[i]];
        double say = old > 0 ? old / history->weight : 1.0 / lesson->targets->n_labels;

        weight += say / (old + lesson->sizes[own.members[i]]) / own.count;
    }
    return fmin(1, weight * lesson->weights[j]);
}

/* Learns most of the samples, and calibrates by the others. */
static void calibrate_by_some(Runtime *runtime, const Updating *updating, const Lesson *lesson,
                              Relearning *relearning, Linear *linear)
{
    int32_t n_samples = lesson->matrix->n_samples, n_held = 0,
            *leaders = find_leaders(runtime, lesson->matrix, NULL, 1);
    uint64_t n_folds = larger(FOLDS, lesson->count / MOST_HELD_OUT);
    double *costs = copy_values(runtime, lesson->costs, n_samples, n_samples),
           *weights = ALLOCATE(runtime, double, n_samples), part = 0;
    HeldOut held = {lesson->matrix, lesson->targets, weights,
                    ALLOCATE(runtime, int32_t, lesson->count)};
    Random random = (DoubleBits){.value = linear->history->weight}.bits;

    for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++) {
        part += weights[*j] = weight_in_calibration(lesson, linear->history, *j);
        if (weights[*j] > 0 && random_branch(random, leader_of(leaders, *j)) % n_folds == 0) {
            held.samples[n_held++] = *j;
            costs[*j] = 0;
        }
    }

    Factor margins = relearning_run(relearning, costs, ROUGH * FALL * updating->tolerance,
                                    (int)smaller(MOST_STEPS, updating->max_iterations));

    held.margins = factor_create(runtime, n_held, margins.rank, DOUBLE);
    for (int32_t row = 0; row < n_held; row++)
        for (int c = 0; c < margins.rank; c++)
            factor_set(&held.margins, row, c, factor_get(&margins, held.samples[row], c));
    calibrate(runtime, &held, fmin(1, RECENCY * part), linear);
    factor_release(runtime, &held.margins);
    RELEASE(runtime, held.samples);
    RELEASE(runtime, leaders);
    RELEASE(runtime, costs);
    RELEASE(runtime, weights);
}

/* Returns the objective. */
static double learn(Runtime *runtime, const Updating *updating, const Lesson *lesson,
                    const Factor *of_margins, Linear *linear)
{
    Relearning *relearning = relearning_begin(runtime, lesson, linear->history, of_margins,
                                              &updating->earlier.basis.values, linear->intercepts);

    calibrate_by_some(runtime, updating, lesson, relearning, linear);

    Factor margins = relearning_run(relearning, lesson->costs, FALL * updating->tolerance,
                                    (int)smaller(MOST_STEPS, updating->max_iterations));

    lesson_remember(runtime, lesson, &margins, linear->history);
    return relearning_end(relearning, negligible_weight(lesson, updating->tolerance));
}

Fit linear_update(Runtime *runtime, const Updating *updating)
{
    const Basis *earlier = &updating->earlier.basis;
    int rank = earlier->values.rank;
    Lesson lesson = lesson_begin(runtime, updating->matrix, &updating->targets);
    Linear *linear = ALLOCATE(runtime, Linear, 1);
    double sizes[MAX_RANK], objective = 0;

    *linear = *(const Linear *)updating->earlier.state;
    linear->history = carry_history(runtime, updating, &lesson);
    linear->intercepts = copy_values(runtime, linear->intercepts, updating->earlier_rank, rank);
    for (int c = 0; c < rank; c++) {
        /* No old sample has a new label. */
        linear->intercepts[c] -= c >= updating->earlier_rank;
        sizes[c] = linear->history->sizes[c] + lesson.sizes[c];
    }

    Factor of_margins = margin_stiffness(runtime, linear->history, sizes, rank);

    factor_scale(runtime, &earlier->values, earlier->scales);
    weights_to_scaled(runtime, &linear->history->scaling, &earlier->values, linear->intercepts);
    if (updating->decay < 1)
        let_weights_decay(runtime, updating, linear->history, &of_margins, linear->intercepts);
    lesson_prepare(runtime, &lesson, linear->history, LATER_REACH, SINGLE);
    if (lesson.count > 0)
        objective = learn(runtime, updating, &lesson, &of_margins, linear);

    Fit fit =
        fit_of_known(runtime, linear_of_scaled(runtime, earlier->values, linear, earlier->stored));

    fit.objectives[0] = objective;
    shares_of(lesson.sizes, rank, fit.shares);
    factor_release(runtime, &of_margins);
    lesson_release(runtime, &lesson);
    return fit;
}
