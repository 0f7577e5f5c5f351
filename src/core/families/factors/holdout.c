/* Features and samples are dealt into groups, and an entry is held out if they share one. */
#include "core/fit/holdout.h"
#include "core/data/copies.h"
#include "core/families/factors/factors.h"
#include "core/families/factors/solve.h"
#include "core/linalg/gram.h"
#include "core/linalg/partial_gram.h"
#include "core/solve/ncw.h"
#include <math.h>

/* A component's squares in one held-out block are believed up to this part of its others. */
#define CREDIBLE 0.5

/* Groups of equal size, shuffled. */
static uint8_t *deal_groups(Runtime *runtime, int32_t count, Random random)
{
    uint8_t *groups = ALLOCATE(runtime, uint8_t, count);

    for (int32_t i = 0; i < count; i++) {
        uint64_t other = random_branch(random, i) % (i + 1);

        groups[i] = groups[other];
        groups[other] = i % N_GROUPS;
        if (i % TASK_WORK == 0)
            runtime->poll(runtime);
    }
    return groups;
}

/* Returns the groups by Side. */
static uint8_t **groups_of(const Holdout *holdout)
{
    return holdout->state;
}

static bool is_held(const Holdout *holdout, const Sample *sample, int32_t j, int32_t i)
{
    return groups_of(holdout)[FEATURES][sample_feature(sample, i)] ==
           groups_of(holdout)[SAMPLES][j];
}

/* A copy without the held-out entries. Sets the norm of those. */
static Matrix without_held(Runtime *runtime, const Holdout *holdout, const Matrix *matrix,
                           double *norm)
{
    Matrix copy = matrix_copy(runtime, matrix, matrix->dense);

    for (int32_t j = 0; j < copy.n_samples; j++) {
        Sample *sample = &copy.samples[j];

        for (int32_t i = 0; i < sample->count; i++) {
            if (!is_held(holdout, sample, j, i))
                continue;
            *norm = hypot(*norm, sample_value(sample, i));
            if (copy.dense)
                sample->values[i] = 0;
            else
                sample->entries[i].index = -1;
        }
        if (!copy.dense)
            sample_renumber(sample, NULL);
        runtime->poll(runtime);
    }
    return copy;
}

Holdout factors_hold_out(Runtime *runtime, const Matrix *given, const SolveSettings *settings)
{
    Random random = random_branch(settings->seed, HOLDOUT_STREAM);
    const double *divisors =
        sample_divisors(runtime, given, settings->ncw, settings->objective.loss);
    uint8_t **groups = ALLOCATE(runtime, uint8_t *, 2);
    Holdout holdout = {divisors ? matrix_divided(runtime, given, divisors) : *given,
                       .baseline = "zeros",
                       .advice = "Short texts and other very sparse data are like this. Use method "
                                 "=> 'mixture', which is judged by held-out words.",
                       .state = groups};
    const Matrix *matrix = &holdout.whole;
    const int32_t *leaders = find_leaders(runtime, given, NULL, N_GROUPS);

    groups[FEATURES] = deal_groups(runtime, matrix->n_features, random_branch(random, FEATURES));
    groups[SAMPLES] = deal_groups(runtime, matrix->n_samples, random_branch(random, SAMPLES));
    for (int32_t j = 0; j < matrix->n_samples; j++)
        groups[SAMPLES][j] = groups[SAMPLES][leader_of(leaders, j)];
    holdout.training = without_held(runtime, &holdout, matrix, &holdout.held_norm);
    holdout.summary = matrix_summarize(runtime, &holdout.training);

    /* No entry may be marked unknown in two ways. */
    if (matrix->gaps)
        holdout.training.gaps =
            without_held(runtime, &holdout,
                         &(Matrix){.n_samples = matrix->n_samples, .samples = matrix->gaps},
                         &(double){0})
                .samples;
    for (Side side = FEATURES; !matrix->only_listed && side <= SAMPLES; side++)
        holdout.training.groups[side] = groups[side];
    return holdout;
}

/* Σ (a − y)² − zeros·y² over a sample's held-out entries, in the scale of the factors. */
static double listed_squares(const Holdout *holdout, const Factors *factors, const Sample *sample,
                             int32_t j, double zeros)
{
    const double *scores = factor_row(&factors->scores, j);
    double sum = 0;

    for (int32_t i = 0; i < sample->count; i++) {
        if (!is_held(holdout, sample, j, i))
            continue;

        const double *weights = factor_row(&factors->basis, sample_feature(sample, i));
        double y = 0;

        for (int c = 0; c < factors->basis.rank; c++)
            y += weights[c] * scores[c];
        sum += pow(sample_value(sample, i) / holdout->summary.largest - y, 2) - zeros * y * y;
    }
    return sum;
}

/* Σ y² over all held-out entries, from the Gram matrices of each group. */
static double fitted_squares(Runtime *runtime, const Holdout *holdout, const Factors *factors)
{
    const Factor *sides[2] = {&factors->basis, &factors->scores};
    PartialGram grams[2] = {partial_gram_create(runtime, factors->basis.rank),
                            partial_gram_create(runtime, factors->basis.rank)};
    double sum = 0;

    for (int group = 0; group < N_GROUPS; group++) {
        for (Side side = FEATURES; side <= SAMPLES; side++) {
            partial_gram_begin(&grams[side], sides[side]);
            for (int32_t i = 0; i < sides[side]->count; i++)
                if (groups_of(holdout)[side][i] == group)
                    partial_gram_add(&grams[side], i, 1);
            partial_gram_end(&grams[side]);
            runtime->poll(runtime);
        }
        sum += gram_inner_product(&grams[FEATURES].gram, &grams[SAMPLES].gram);
    }
    partial_gram_release(runtime, &grams[FEATURES]);
    partial_gram_release(runtime, &grams[SAMPLES]);
    return sum;
}

/*
 * A component that lies almost within one group, as a topic of one word does, is fitted there to
 * next to nothing, and its wild values would drown all other errors. This scales them down.
 */
static void damp_guesses(Runtime *runtime, const Holdout *holdout, const Factors *factors)
{
    const Factor *sides[2] = {&factors->basis, &factors->scores};
    int rank = factors->basis.rank;
    Factor squares = factor_create(runtime, 2 * N_GROUPS, rank, DOUBLE);
    double norms[2][MAX_RANK];

    for (Side side = FEATURES; side <= SAMPLES; side++) {
        component_norms(runtime, sides[side], norms[side]);
        for (int32_t i = 0; i < sides[side]->count; i++) {
            double *within = factor_row(&squares, 2 * groups_of(holdout)[side][i] + side);

            for (int c = 0; c < rank; c++)
                within[c] +=
                    norms[side][c] > 0 ? pow(factor_get(sides[side], i, c) / norms[side][c], 2) : 0;
            runtime->poll(runtime);
        }
    }
    for (int32_t j = 0; j < factors->scores.count; j++) {
        double *scores = factor_row(&factors->scores, j);
        int group = groups_of(holdout)[SAMPLES][j];

        for (int c = 0; c < rank; c++) {
            double held = factor_get(&squares, 2 * group + FEATURES, c) *
                          factor_get(&squares, 2 * group + SAMPLES, c);

            scores[c] *= CREDIBLE * (1 - held) < held ? CREDIBLE * (1 - held) / held : 1;
        }
        runtime->poll(runtime);
    }
    factor_release(runtime, &squares);
}

/* Takes every held-out entry for a zero, and corrects for the listed ones. Changes the scores. */
static double held_error(Runtime *runtime, const Holdout *holdout, const Factors *factors)
{
    const Matrix *whole = &holdout->whole;
    double sum = 0;

    if (!whole->only_listed) {
        damp_guesses(runtime, holdout, factors);
        sum = fitted_squares(runtime, holdout, factors);
    }

    for (int32_t j = 0; j < whole->n_samples; j++) {
        sum += listed_squares(holdout, factors, &whole->samples[j], j, !whole->only_listed);
        if (whole->gaps)
            sum -= listed_squares(holdout, factors, &whole->gaps[j], j, 0);
        runtime->poll(runtime);
    }
    return sqrt(fmax(0, sum)) * (holdout->summary.largest / holdout->held_norm);
}

Attempt factors_attempt(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings)
{
    Run run = solve(runtime, &holdout->training, &holdout->summary, settings);
    Attempt attempt = {run.factors.basis, run.misfit, held_error(runtime, holdout, &run.factors),
                       run.reached_limit};

    run.factors.basis = (Factor){0};
    run_release(runtime, &run);
    return attempt;
}
