/* The lowest rank that predicts held-out entries about as well as any, from as few fits as will do.
 */
#include "core/families/factors/factors.h"

#include <math.h>

#include "core/data/subsets.h"
#include "core/fit/holdout.h"
#include <stdlib.h>

/* The search takes only so many samples, and fewer if they are long. */
#define MOST_SAMPLES 4000
#define FEWEST_SAMPLES 500
#define MOST_VALUES 500000
#define MOST_FEATURES 4000

/* An iteration costs rank² for each feature and sample. A fit gets as many as this pays for. */
#define WORK_OF_FIT 2e8
#define FEWEST_ITERATIONS 30

/* Real data gains a little from any component. One must save this part of the error, or of what is
 * explained. */
#define PRICE_OF_COMPONENT 0.01

/* No higher rank is worth it for an error below this. */
#define SMALL_ERROR 0.001

/*
 * A fit that stops early or in a local minimum makes its rank look too low. With so few values, the
 * search can afford a finer tolerance and a second start.
 */
#define FEW_VALUES 250000
#define FINER 0.1

#define HIGHEST_RANK 128
#define GROWTH 1.4

/* The search ends once so many ranks in a row have done no better. */
#define PATIENCE 2

/* A high rank need be right only to one part in so many. */
#define PRECISION 24

typedef struct Search {
    Runtime *runtime;
    Holdout holdout;
    SolveSettings settings;
    RankTrial trials[HIGHEST_RANK]; /* from rank 1; the error is infinite until it is tried */
} Search;

/* Returns the best rank so far. */
static int try_rank(Search *self, int rank)
{
    SolveSettings settings = self->settings;
    const Matrix *matrix = &self->holdout.training;

    settings.rank = rank;
    settings.max_iterations = (int)fmin(
        settings.max_iterations,
        FEWEST_ITERATIONS +
            WORK_OF_FIT / (rank * rank * ((double)matrix->n_features + matrix->n_samples)));

    Attempt attempt = factors_attempt(self->runtime, &self->holdout, &settings);

    double error = fmax(SMALL_ERROR, attempt.error);

    self->trials[rank - 1].error =
        error + PRICE_OF_COMPONENT * rank * fmax(0, fmin(error, 1 - error));
    factor_release(self->runtime, &attempt.basis);
    return 1 + best_trial(&self->holdout, self->trials, HIGHEST_RANK);
}

/* The middle of the untried ranks on one side of this one, or 0 if they are too few to matter. */
static int untried_beside(const Search *self, int rank, int step, int highest)
{
    int end = rank + step;

    while (end >= 1 && end <= highest && isinf(self->trials[end - 1].error))
        end += step;
    return abs(end - rank) <= 1 + rank / PRECISION ? 0 : (rank + end) / 2;
}

static int search(Search *self, int most)
{
    int best = 1, highest = 0;

    for (int t = 0; t < HIGHEST_RANK; t++)
        self->trials[t].error = INFINITY;
    for (int n_failures = 0; highest < most && (n_failures < PATIENCE || highest < 8);) {
        highest = (int)smaller(most, larger(highest + 1, lround(GROWTH * highest)));
        best = try_rank(self, highest);
        n_failures = best == highest ? 0 : n_failures + 1;
    }
    for (int next; (next = untried_beside(self, best, -1, highest)) ||
                   (next = untried_beside(self, best, 1, highest));) {
        best = try_rank(self, next);
        if (isinf(self->trials[next - 1].error))
            break;
    }
    return self->trials[best - 1].error < 1 ? best : 1;
}

int factors_find_rank(Runtime *runtime, const Fitting *fitting)
{
    const Matrix *matrix = fitting->matrix;
    int64_t affordable =
        MOST_VALUES * (int64_t)matrix->n_samples / larger(1, matrix_stored(matrix));
    Matrix drawn =
        matrix_draw(runtime, matrix, larger(FEWEST_SAMPLES, smaller(MOST_SAMPLES, affordable)),
                    fitting->settings.seed);

    if (!drawn.dense && !drawn.gaps)
        matrix_keep_common(runtime, &drawn, MOST_FEATURES);

    int most = (int)smaller(HIGHEST_RANK, smaller(drawn.n_samples, drawn.n_features));
    bool is_small = matrix_stored(&drawn) <= FEW_VALUES;
    Search self = {runtime, .settings = fitting->settings};

    if (most < 2)
        return 1;
    self.settings.restarts = is_small ? 2 : 1;
    self.settings.tolerance *= is_small ? FINER : 1;
    self.settings.is_start = true;
    level_samples(runtime, &drawn);
    self.holdout = factors_hold_out(runtime, &drawn, &self.settings);
    return self.holdout.held_norm > 0 && self.holdout.summary.norm > 0 ? search(&self, most) : 1;
}
