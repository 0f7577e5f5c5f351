#include "core/fit/fit.h"

#include <math.h>

#include "core/data/ranking.h"
#include "core/families/factors/steered.h"
#include "core/linalg/gram.h"
#include "core/project/projector.h"
#include "core/solve/ncw.h"
#include "core/solve/penalty.h"

/* Renumbering dependent components can move strength between them; it settles at once. */
#define MAX_RENUMBERINGS 4

/* With divisors, this is the objective of the samples divided by them. */
static double total_objective(Runtime *runtime, const Matrix *matrix, const double *divisors,
                              const Projector *projector, const Projection *projection)
{
    const Objective *objective = &projector->objective;
    const Factor *basis = &projector->basis.values;
    Penalty *penalty = penalty_create(runtime, objective, 1, basis->count, basis->rank);
    double on_basis = penalty_on_basis(runtime, penalty, basis, &projector->gram), total = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        double norm = sample_norm(&matrix->samples[j]) / (divisors ? divisors[j] : 1);

        total +=
            (projection->objectives[j] + on_basis) * norm * (objective->loss == LOSS_KL ? 1 : norm);
        runtime->poll(runtime);
    }
    penalty_release(runtime, penalty);
    return total;
}

void fit_measure_shares(Runtime *runtime, const Matrix *matrix, const Projector *projector,
                        const Factor *scores, Fit *fit)
{
    double total = 0, strengths[MAX_RANK];

    for (int c = 0; c < scores->rank; c++)
        fit->shares[c] = 0;
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        runtime->poll(runtime);
        projector_strengths(projector, factor_row(scores, j), strengths);
        for (int c = 0; c < scores->rank; c++)
            fit->shares[c] += sample_weight(matrix, j) * strengths[c];
    }
    for (int c = 0; c < scores->rank; c++)
        total += fit->shares[c];
    for (int c = 0; total > 0 && c < scores->rank; c++)
        fit->shares[c] /= total;
}

/* Overwrites the scores. */
static void note_overlaps(Runtime *runtime, const Matrix *matrix, const Projector *projector,
                          const Factor *scores, Learned *learned)
{
    double multipliers[MAX_RANK];

    for (int c = 0; c < scores->rank; c++)
        multipliers[c] = projector->basis.scales[c] * projector->norms[c] / learned->norm;
    for (int32_t j = 0; j < scores->count; j++) {
        double *row = factor_row(scores, j), root = sqrt(sample_weight(matrix, j));

        for (int c = 0; c < scores->rank; c++)
            row[c] = row[c] > 0 ? row[c] * multipliers[c] * root : 0;
        runtime->poll(runtime);
    }

    Factor gram = gram_of(runtime, scores);

    learned_set_overlaps(learned, &gram, 1);
    factor_release(runtime, &gram);
}

/* Sets the fit's error and shares. Returns whether the scores were the only optimal ones. */
static bool measure(Runtime *runtime, const Matrix *matrix, Objective objective,
                    const double *divisors, const Factor *guess, Fit *fit)
{
    Projector *projector = projector_create(runtime, &fit->basis, objective);
    bool unique = projector_is_unique(projector) && matrix_is_complete(matrix);
    Projection projection =
        project(runtime, projector, (ProjectionRequest){matrix, true, unique ? guess : NULL});

    fit_measure_shares(runtime, matrix, projector, &projection.scores, fit);
    for (int32_t j = 0; matrix->weights && j < matrix->n_samples; j++)
        projection.errors[j] *= sqrt(matrix->weights[j]);
    fit->error = vector_norm(projection.errors, matrix->n_samples);
    fit->objective = total_objective(runtime, matrix, divisors, projector, &projection);
    if (fit->basis.learned.overlaps)
        note_overlaps(runtime, matrix, projector, &projection.scores, &fit->basis.learned);
    projection_release(runtime, &projection);
    projector_release(runtime, projector);
    return unique;
}

bool fit_renumber(Runtime *runtime, Fit *fit, int first)
{
    int rank = fit->basis.values.rank, order[MAX_RANK] = {0};
    Ranked ranked[MAX_RANK];
    Ranking ranking = {.items = ranked, .capacity = rank};
    bool moved = false;

    for (int c = 0; c < first; c++)
        order[c] = c;
    for (int c = first; c < rank; c++)
        ranking_offer(&ranking, fit->shares[c], c);
    ranking_sort(&ranking);
    for (int place = 0; place < ranking.count; place++) {
        fit->shares[first + place] = ranked[place].value;
        order[first + place] = ranked[place].value > 0 ? ranked[place].index : -1;
        moved |= ranked[place].index != first + place;
    }
    basis_reorder(runtime, &fit->basis, order);
    return moved;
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

Fit fit_matrix(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
               const SolveSettings *settings)
{
    double *divisors = sample_divisors(runtime, matrix, settings->ncw, settings->objective.loss);
    Run solution = solve_weighted(runtime, matrix, summary, divisors, settings);

    runtime->report(runtime, PHASE_PROJECTING, solution.iterations, sqrt(solution.misfit));

    Fit fit = {
        .basis = basis_from_solver(runtime, &solution.factors.basis),
        .shares = ALLOCATE(runtime, double, settings->rank),
        .iterations = solution.iterations,
        .objectives = solution.history,
        .converged = solution.converged,
        .reached_limit = solution.reached_limit,
    };

    factor_release(runtime, &solution.factors.basis);
    steering_restore(runtime, &settings->steering, &fit.basis);
    if (settings->keeps_overlaps)
        fit.basis.learned =
            (Learned){.overlaps = ALLOCATE(runtime, double, settings->rank * settings->rank),
                      .norm = summary->norm};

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

Fit fit_of_known_basis(Runtime *runtime, Basis basis)
{
    runtime->report(runtime, PHASE_PROJECTING, 0, NAN);
    return (Fit){
        .basis = basis,
        .shares = ALLOCATE(runtime, double, basis.values.rank),
        .iterations = 1,
        .objectives = ALLOCATE(runtime, double, 1),
        .converged = true,
    };
}

void fit_measure(Runtime *runtime, const Matrix *matrix, Fit *fit)
{
    double *divisors = sample_divisors(runtime, matrix, false, LOSS_FROBENIUS);

    (void)measure(runtime, matrix, (Objective){0}, divisors, NULL, fit);
    RELEASE(runtime, divisors);
}

Fit fit_scores_only(Runtime *runtime, const Matrix *matrix, Basis basis)
{
    Fit fit = fit_of_known_basis(runtime, basis);

    fit_measure(runtime, matrix, &fit);
    fit.objectives[0] = fit.objective;
    return fit;
}
