/*
 * A mixture with one pass per step.
 *
 * Objective: as in mixture.c, bounded from above by the memberships that the last pass found.
 * Step:      a pass adds up each component's members, and those sums are the next mixture. The last
 *            one that a pass has measured is the result.
 * Storage:   three rows for each feature, and nothing for each sample.
 * Cost:      2k·nnz multiply-adds and km logarithms per step.
 */
#include "core/fit/streaming.h"

#include <math.h>

#include "core/families/mixture/mixing.h"

static double objective_of(Runtime *runtime, const Sums *sums, const Decision *decision)
{
    const Factor *counts = &sums->products;
    double totals[MAX_RANK], roots = 0, objective = sums->objective / decision->slope;
    double *paddings = ALLOCATE(runtime, double, counts->count),
           added = decision->smoothing * sums->size / counts->rank;

    factor_sums(runtime, counts, NULL, totals);
    for (int32_t i = 0; i < counts->count; i++) {
        for (int c = 0; c < counts->rank; c++)
            paddings[i] += factor_get(counts, i, c);
        roots += paddings[i] = sqrt(paddings[i]);
    }
    for (int32_t i = 0; roots > 0 && i < counts->count; i++) {
        for (int c = 0; c < counts->rank; c++) {
            double padded = factor_get(counts, i, c) + added * paddings[i] / roots;

            objective -= padded > 0 ? padded * log(padded / (totals[c] + added)) : 0;
        }
        runtime->poll(runtime);
    }
    RELEASE(runtime, paddings);
    return fmax(0, objective);
}

Fit fit_stream_mixture(Runtime *runtime, const Stream *stream, Basis start,
                       const SolveSettings *settings)
{
    Fit fit = {.basis = start,
               .shares = ALLOCATE(runtime, double, settings->rank),
               .objectives = ALLOCATE(runtime, double, settings->max_iterations)};
    double unit = stream->scaling.unit, before = INFINITY;

    for (;;) {
        runtime->report(runtime, PHASE_SOLVING, fit.iterations + 1, NAN);

        const Sums *sums = stream->pass(stream->argument, &fit.basis);
        double objective = objective_of(runtime, sums, &start.decision), total = 0;

        for (int c = 0; c < settings->rank; c++)
            total += sums->usage[c];
        for (int c = 0; total > 0 && c < settings->rank; c++)
            fit.shares[c] = sums->usage[c] / total;
        fit.error = sqrt(sums->squared_error) * unit;
        fit.objectives[fit.iterations++] = fit.objective = objective * unit;
        fit.converged = fabs(before - objective) < settings->tolerance * (sums->size + objective);
        if (fit.converged || fit.iterations == settings->max_iterations)
            break;
        before = objective;
        basis_release(runtime, &fit.basis);
        fit.basis = mixture_of_sums(runtime, factor_copy(runtime, &sums->products), sums->strengths,
                                    unit, start.decision, &settings->steering);
    }
    runtime->report(runtime, PHASE_PROJECTING, fit.iterations, NAN);
    fit.reached_limit = !fit.converged;
    (void)fit_renumber(runtime, &fit, settings->steering.count);
    return fit;
}
