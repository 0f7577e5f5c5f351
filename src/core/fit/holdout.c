#include "core/fit/holdout.h"

#include "core/data/ranking.h"
#include "core/linalg/matching.h"
#include <math.h>

#define RANDOM_STARTS 3
/* A higher rank must lower the squared error by this part of it, or of what is explained. */
#define WORTHWHILE 0.01
/* Squared errors below this are all as good as exact. */
#define NEARLY_EXACT 1e-8

/* Where only listed entries are known, a sample is not large for having many of them. */
static double size_of(const Matrix *matrix, const Sample *sample)
{
    return sample_norm(sample) / (matrix->only_listed ? sqrt((double)larger(1, sample->count)) : 1);
}

void level_samples(Runtime *runtime, const Matrix *matrix)
{
    Ranking sizes = ranking_create(runtime, matrix->n_samples);

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        if (size_of(matrix, &matrix->samples[j]) > 0)
            ranking_offer(&sizes, size_of(matrix, &matrix->samples[j]), j);
        runtime->poll(runtime);
    }
    ranking_sort(&sizes);
    runtime->poll(runtime);
    for (const Ranked *each = sizes.items; each < sizes.items + sizes.count / 2; each++) {
        Sample *sample = &matrix->samples[each->index];

        for (int32_t i = 0; i < sample->count; i++)
            sample_set_value(sample, i,
                             sample_value(sample, i) / each->value *
                                 sizes.items[sizes.count / 2].value);
        runtime->poll(runtime);
    }
    RELEASE(runtime, sizes.items);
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

RankTrial holdout_try(Runtime *runtime, const Family *family, const Holdout *holdout,
                      const SolveSettings *settings)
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
        Attempt made = family->attempt(runtime, holdout, &one);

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
