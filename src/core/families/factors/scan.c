/*
 * Alternating least squares with one pass per step.
 *
 * Objective: as for hals.
 * Step:      a pass finds the exact H for a W that is rounded as a model stores it, so the best
 *            pass has also measured the result. Sweeps as in hals then give the next W, which is
 *            pushed further along its last move, unless that has just raised the objective.
 * Storage:   four copies of W, and nothing for each sample.
 * Cost:      a projection of all samples and k·nnz, plus sweeps·k²m multiply-adds per step.
 */
#include "core/families/factors/factors.h"

#include <math.h>

#include "core/families/factors/improve.h"
#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"
#include "core/solve/momentum.h"
#include "core/solve/penalty.h"

/* Sweeps cost little beside a pass, so there are enough to nearly solve for W. */
#define SWEEPS 12

static const Momentum first_momentum = {.value = 0.6, .ceiling = 0.95, .growth = 1.15, .shrink = 2};

/* Takes the step that a pass's sums call for. */
static Basis improve(Runtime *runtime, const Factor *basis, const Sums *sums,
                     const SolveSettings *settings)
{
    bool frozen[MAX_RANK];

    /* Seeded components were settled on the subsample. */
    for (int c = 0; c < basis->rank; c++)
        frozen[c] = c < settings->steering.count;

    Factor values = improve_basis(runtime, basis, sums, &settings->objective, frozen, SWEEPS);
    Basis improved = basis_from_solver(runtime, &values);

    factor_release(runtime, &values);
    return improved;
}

/* Moves on from the older basis past the fresh one. Overwrites the older. */
static Basis push(Runtime *runtime, const Factor *fresh, const Factor *older, double momentum)
{
    for (int32_t i = 0; i < fresh->count; i++) {
        runtime->kernels[DOUBLE].extrapolate(fresh->stride, momentum, factor_row(fresh, i),
                                             factor_row(older, i), factor_row(older, i));
        runtime->poll(runtime);
    }
    return basis_from_solver(runtime, older);
}

static double whole_objective(Runtime *runtime, const Factor *basis, const Sums *sums,
                              const Objective *objective)
{
    if (objective->l1_basis == 0)
        return sums->objective;

    Penalty *penalty = penalty_create(runtime, objective, sums->size, basis->count, basis->rank);
    Factor gram = gram_of(runtime, basis);
    double total = sums->objective + penalty_on_basis(runtime, penalty, basis, &gram);

    factor_release(runtime, &gram);
    penalty_release(runtime, penalty);
    return total;
}

void factors_record_pass(Fit *fit, const Sums *sums, const Summing *summing, double objective)
{
    shares_of(sums->strengths, sums->gram.rank, fit->shares);
    fit->error = sqrt(sums->squared_error) * summing->unit;
    fit->objective = summing->totals ? objective : objective * summing->unit * summing->unit;
}

Fit factors_descend_by_scan(Runtime *runtime, Stream *stream, Basis start,
                            const SolveSettings *settings)
{
    Overlaps *overlaps =
        settings->is_updatable ? overlaps_create(runtime, settings->rank, 0) : NULL;
    Fit fit = fit_begin(runtime, (Learned){&hals_family, .state = overlaps}, settings->rank,
                        settings->max_iterations);
    Basis trial = start, plain = {0}; /* plain is the trial before its push */

    Momentum momentum = first_momentum;
    double misfit = INFINITY;
    bool pushed = false;

    while (!fit.converged && fit.iterations < settings->max_iterations) {
        runtime->report(runtime, PHASE_SOLVING, fit.iterations + 1,
                        fit.iterations > 0 ? sqrt(misfit) : NAN);

        const Sums *sums =
            stream->pass(stream, (Pass){&hals_family, &(Learned){&hals_family, trial}});
        double objective = whole_objective(runtime, &trial.values, sums, &settings->objective);
        double now = 2 * objective / sums->size;

        if (fit.iterations == 0 || now <= misfit) {
            basis_release(runtime, &fit.learned.basis);
            fit.learned.basis = trial;
            factors_record_pass(&fit, sums, &stream->summing, objective);
            if (overlaps) {
                overlaps->norm = sqrt(sums->squared_norm) * stream->summing.unit;
                overlaps_set(overlaps, &sums->gram, sums->size);
            }
            fit.converged = has_converged(root_tolerance(settings), misfit, now);
            misfit = now;

            Basis fresh = improve(runtime, &trial.values, sums, settings);

            if (pushed)
                momentum_after_gain(&momentum);
            pushed = plain.values.values;
            trial = pushed ? push(runtime, &fresh.values, &plain.values, momentum.value)
                           : basis_from_solver(runtime, &fresh.values);
            basis_release(runtime, &plain);
            plain = fresh;
        } else {
            fit.converged = !pushed && settings->tolerance > 0;
            basis_release(runtime, &trial);
            trial = basis_from_solver(runtime, &plain.values);
            momentum_after_loss(&momentum);
            pushed = false;
        }
        fit.objectives[fit.iterations++] = fit.objective;
    }
    runtime->report(runtime, PHASE_PROJECTING, fit.iterations, sqrt(misfit));
    basis_release(runtime, &trial);
    basis_release(runtime, &plain);
    fit.reached_limit = !fit.converged;
    steering_restore(runtime, &settings->steering, &fit.learned.basis);
    fit_renumber(runtime, &fit, settings->steering.count);
    return fit;
}

/* No pass could give an empty component a use, though samples that were not drawn may have one. */
static void fill_empty_components(Runtime *runtime, const Factor *basis, uint64_t seed)
{
    double norms[MAX_RANK];

    component_norms(runtime, basis, norms);
    for (int c = 0; c < basis->rank; c++) {
        for (int32_t i = 0; norms[c] == 0 && i < basis->count; i++)
            factor_set(basis, i, c, pow(random_uniform(random_branch(seed, c), i), 4));
        runtime->poll(runtime);
    }
}

/* Factorizes the drawn samples, for the passes to start from. */
static Learned start_from_drawn(const Stream *stream, Runtime *scratch, const Fitting *drawn)
{
    const Matrix *matrix = drawn->matrix;
    Fitting fitting = *drawn;

    fitting.family = &hals_family;

    Factor fitted = drawn->summary->norm > 0 && matrix->n_samples >= drawn->settings.rank
                        ? factors_fit(scratch, &fitting).learned.basis.values
                        : factor_create(scratch, matrix->n_features, drawn->settings.rank, DOUBLE);

    steering_restore(scratch, &drawn->settings.steering, &(Basis){fitted, (double[MAX_RANK]){0}});
    if (matrix->n_samples < stream->n_samples || drawn->summary->norm == 0)
        fill_empty_components(scratch, &fitted, drawn->settings.seed);
    return (Learned){&hals_family, basis_from_solver(stream->runtime, &fitted)};
}

Fit factors_fit_by_scan(Runtime *runtime, Stream *stream, const Fitting *fitting)
{
    Learned start = stream->start(stream, start_from_drawn, fitting->settings.rank);

    return factors_descend_by_scan(runtime, stream, start.basis, &fitting->settings);
}
