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
#include "core/fit/streaming.h"

#include <math.h>

#include "core/families/factors/improve.h"
#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"
#include "core/solve/momentum.h"
#include "core/solve/penalty.h"

/* Sweeps cost little beside a pass, so there are enough to nearly solve for W. */
#define SWEEPS 12

static const Momentum first_momentum = {.value = 0.6, .ceiling = 0.95, .growth = 1.15, .shrink = 2};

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

static void record(Fit *fit, const Sums *sums, Scaling scaling, double objective)
{
    double total = 0;

    for (int c = 0; c < sums->gram.rank; c++)
        total += sums->strengths[c];
    for (int c = 0; c < sums->gram.rank; c++)
        fit->shares[c] = total > 0 ? sums->strengths[c] / total : 0;
    fit->error = sqrt(sums->squared_error) * scaling.unit;
    fit->objective = scaling.totals ? objective : objective * scaling.unit * scaling.unit;
}

Fit fit_stream(Runtime *runtime, const Stream *stream, Basis start, const SolveSettings *settings)
{
    Fit fit = {.shares = ALLOCATE(runtime, double, settings->rank),
               .objectives = ALLOCATE(runtime, double, settings->max_iterations)};
    Basis trial = start, plain = {0}; /* plain is the trial before its push */
    double *overlaps = settings->keeps_overlaps
                           ? ALLOCATE(runtime, double, settings->rank * settings->rank)
                           : NULL;
    Momentum momentum = first_momentum;
    double misfit = INFINITY;
    bool pushed = false;

    while (!fit.converged && fit.iterations < settings->max_iterations) {
        runtime->report(runtime, PHASE_SOLVING, fit.iterations + 1,
                        fit.iterations > 0 ? sqrt(misfit) : NAN);

        const Sums *sums = stream->pass(stream->argument, &trial);
        double objective = whole_objective(runtime, &trial.values, sums, &settings->objective);
        double now = 2 * objective / sums->size;

        if (fit.iterations == 0 || now <= misfit) {
            basis_release(runtime, &fit.basis);
            fit.basis = trial;
            record(&fit, sums, stream->scaling, objective);
            if (overlaps) {
                fit.basis.learned = (Learned){
                    .overlaps = overlaps, .norm = sqrt(sums->squared_norm) * stream->scaling.unit};
                learned_set_overlaps(&fit.basis.learned, &sums->gram, sums->size);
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
    steering_restore(runtime, &settings->steering, &fit.basis);
    fit_renumber(runtime, &fit, settings->steering.count);
    return fit;
}

Fit fit_stream_scores_only(Runtime *runtime, const Stream *stream, Basis basis)
{
    Fit fit = fit_of_known_basis(runtime, basis);
    const Sums *sums = stream->pass(stream->argument, &basis);

    record(&fit, sums, stream->scaling, sums->objective);
    fit.objectives[0] = fit.objective;
    return fit;
}
