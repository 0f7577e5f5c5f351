/* A factorization in memory: solve, round W as it will be stored, and measure exactly that. */
#include "core/families/factors/factors.h"

#include <math.h>

#include "core/families/factors/steered.h"
#include "core/linalg/gram.h"
#include "core/solve/ncw.h"

/* Renumbering dependent components can move strength between them; it settles at once. */
#define MAX_RENUMBERINGS 4

typedef struct Strengthening {
    const Matrix *matrix;
    const Factor *scores;
    const double *multipliers;
} Strengthening;

static void weigh_strengths(void *argument, int64_t first, int64_t end, int worker)
{
    const Strengthening *self = argument;

    for (int64_t j = first; j < end; j++) {
        double *row = factor_row(self->scores, j), root = sqrt(sample_weight(self->matrix, j));

        for (int c = 0; c < self->scores->rank; c++)
            row[c] = row[c] > 0 ? row[c] * self->multipliers[c] * root : 0;
    }
}

/* Works out the overlaps of the samples' strengths. It overwrites their scores. */
static void note_overlaps(Runtime *runtime, const Matrix *matrix, const Scores *scores,
                          const Overlaps *overlaps)
{
    const Projector *projector = scores->scorer->projector;
    int rank = scores->values.rank;
    double multipliers[MAX_RANK];

    for (int c = 0; c < rank; c++)
        multipliers[c] = projector->basis.scales[c] * projector->norms[c] / overlaps->norm;
    runtime->parallel_for(runtime, matrix->n_samples, grain_for(rank), weigh_strengths,
                          &(Strengthening){matrix, &scores->values, multipliers});

    Factor gram = gram_of(runtime, &scores->values);

    overlaps_set(overlaps, &gram, 1);
    factor_release(runtime, &gram);
}

/* Sets the fit's error and shares. Returns whether the scores were the only optimal ones. */
static bool measure(Runtime *runtime, const Matrix *matrix, Objective objective,
                    const double *divisors, const Factor *guess, Fit *fit)
{
    Scorer *scorer = scorer_create(runtime, &fit->learned, objective);
    bool unique = projector_is_unique(scorer->projector) && matrix_is_complete(matrix);
    Scores scores =
        score(runtime, scorer, (ProjectionRequest){matrix, true, unique ? guess : NULL});

    fit_measure_scores(runtime, matrix, divisors, &scores, fit);
    if (fit->learned.state)
        note_overlaps(runtime, matrix, &scores, fit->learned.state);
    scores_release(runtime, &scores);
    scorer_release(runtime, scorer);
    return unique;
}

Run solve_weighted(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                   const double *divisors, const SolveSettings *settings)
{
    Matrix weighted = divisors ? matrix_divided(runtime, matrix, divisors) : *matrix;
    MatrixSummary its_summary = divisors ? matrix_summarize(runtime, &weighted) : *summary;
    Run run = solve_steered(runtime, &weighted, &its_summary, settings);

    for (int i = 0; i < run.iterations; i++)
        run.history[i] = settings->objective.loss == LOSS_KL
                             ? run.history[i] * its_summary.sum
                             : pow(sqrt(run.history[i]) * its_summary.norm, 2) / 2;
    if (divisors)
        matrix_copy_release(runtime, &weighted);
    return run;
}

Fit factors_fit(Runtime *runtime, const Fitting *fitting)
{
    const Matrix *matrix = fitting->matrix;
    const SolveSettings *settings = &fitting->settings;
    double *divisors = sample_divisors(runtime, matrix, settings->ncw, settings->objective.loss);
    Run solution = solve_weighted(runtime, matrix, fitting->summary, divisors, settings);

    runtime->report(runtime, PHASE_PROJECTING, solution.iterations, sqrt(solution.misfit));

    Fit fit = {
        .learned = {fitting->family, basis_from_solver(runtime, &solution.factors.basis)},
        .shares = ALLOCATE(runtime, double, settings->rank),
        .iterations = solution.iterations,
        .objectives = solution.history,
        .converged = solution.converged,
        .reached_limit = solution.reached_limit,
    };

    factor_release(runtime, &solution.factors.basis);
    steering_restore(runtime, &settings->steering, &fit.learned.basis);
    if (settings->is_updatable)
        fit.learned.state = overlaps_create(runtime, settings->rank, fitting->summary->norm);

    bool unique =
        measure(runtime, matrix, settings->objective, divisors, &solution.factors.scores, &fit);

    factor_release(runtime, &solution.factors.scores);
    fit_renumber(runtime, &fit, settings->steering.count);

    /* A component that renumbering has emptied no longer pays the penalty. */
    unique &= settings->objective.l1_basis == 0 || fit.shares[settings->rank - 1] > 0;
    for (int round = 0; !unique && round < MAX_RENUMBERINGS; round++) {
        measure(runtime, matrix, settings->objective, divisors, NULL, &fit);
        if (!fit_renumber(runtime, &fit, settings->steering.count))
            break;
    }
    RELEASE(runtime, divisors);
    return fit;
}
