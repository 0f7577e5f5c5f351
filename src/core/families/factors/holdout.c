#include "core/fit/holdout.h"
#include "core/linalg/gram.h"
#include "core/linalg/matching.h"
#include "core/linalg/partial_gram.h"
#include <math.h>

#define RANDOM_STARTS 3

/* A higher rank must lower the squared error by this part of it, or of what is explained. */
#define WORTHWHILE 0.01

/* Squared errors below this are all as good as exact. */
#define NEARLY_EXACT 1e-8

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

static bool is_held(const Holdout *holdout, const Sample *sample, int32_t j, int32_t i)
{
    return holdout->groups[FEATURES][sample_feature(sample, i)] == holdout->groups[SAMPLES][j];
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

Holdout holdout_create(Runtime *runtime, const Matrix *matrix, uint64_t seed)
{
    Random random = random_branch(seed, HOLDOUT_STREAM);
    Holdout holdout = {.whole = matrix};

    holdout.groups[FEATURES] =
        deal_groups(runtime, matrix->n_features, random_branch(random, FEATURES));
    holdout.groups[SAMPLES] =
        deal_groups(runtime, matrix->n_samples, random_branch(random, SAMPLES));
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
        holdout.training.groups[side] = holdout.groups[side];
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
                if (holdout->groups[side][i] == group)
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
            double *within = factor_row(&squares, 2 * holdout->groups[side][i] + side);

            for (int c = 0; c < rank; c++)
                within[c] +=
                    norms[side][c] > 0 ? pow(factor_get(sides[side], i, c) / norms[side][c], 2) : 0;
            runtime->poll(runtime);
        }
    }
    for (int32_t j = 0; j < factors->scores.count; j++) {
        double *scores = factor_row(&factors->scores, j);
        int group = holdout->groups[SAMPLES][j];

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
    const Matrix *whole = holdout->whole;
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

static double mean_cosine(Runtime *runtime, const Factor *a, const Factor *b)
{
    ComponentMatch matches[MAX_RANK];
    double sum = 0;

    match_components(runtime, a, b, matches);
    for (int c = 0; c < a->rank; c++)
        sum += matches[c].cosine;
    return fmin(1, sum / a->rank);
}

RankTrial holdout_try_by(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings,
                         Attempt (*attempt)(Runtime *, const Holdout *, const SolveSettings *))
{
    int n_starts =
        (int)larger(settings->restarts, RANDOM_STARTS + (settings->start != START_RANDOM));
    int n_bases = 0;
    Factor bases[RANDOM_STARTS];
    SolveSettings one = *settings;
    RankTrial trial = {0};
    double least = INFINITY;

    one.restarts = 1;
    for (int start = 0; start < n_starts; start++) {
        Attempt made = attempt(runtime, holdout, &one);

        if (made.misfit < least || start == 0) {
            least = made.misfit;
            trial.error = made.error;
            trial.reached_limit = made.reached_limit;
        }
        if (one.start == START_RANDOM && n_bases < RANDOM_STARTS)
            bases[n_bases++] = made.basis;
        else
            factor_release(runtime, &made.basis);
        one.start = START_RANDOM;
        one.seed = random_branch(one.seed, HOLDOUT_STREAM);
    }
    for (int a = 0; a < n_bases; a++) {
        for (int b = a + 1; b < n_bases; b++)
            trial.stability += mean_cosine(runtime, &bases[a], &bases[b]);
        factor_release(runtime, &bases[a]);
    }
    trial.stability /= RANDOM_STARTS * (RANDOM_STARTS - 1) / 2.0;
    return trial;
}

static Attempt attempt_factors(Runtime *runtime, const Holdout *holdout,
                               const SolveSettings *settings)
{
    Run run = solve(runtime, &holdout->training, &holdout->summary, settings);
    Attempt attempt = {run.factors.basis, run.misfit, held_error(runtime, holdout, &run.factors),
                       run.reached_limit};

    run.factors.basis = (Factor){0};
    run_release(runtime, &run);
    return attempt;
}

RankTrial holdout_try(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings)
{
    return holdout_try_by(runtime, holdout, settings, attempt_factors);
}

int best_trial(const Holdout *holdout, const RankTrial *trials, int count)
{
    double least = INFINITY;
    int best = 0;

    for (int t = 0; t < count; t++)
        least = fmin(least, trials[t].error * trials[t].error);

    double n_held = (double)holdout->summary.n_nonzeros / (N_GROUPS - 1);
    /* The second is about one standard error of a mean of so many squares. */
    double margin = fmax(WORTHWHILE, sqrt(2 / n_held));
    double enough = least + margin * fmax(0, fmin(least, 1 - least)) + NEARLY_EXACT;

    while (best + 1 < count && !(trials[best].error * trials[best].error <= enough))
        best++;
    return best;
}
