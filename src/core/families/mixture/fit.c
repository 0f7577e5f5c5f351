#include "core/families/mixture/mixture.h"

#include <math.h>

#include "core/families/mixture/likelihood.h"
#include "core/linalg/gram.h"
#include "core/solve/ncw.h"

/* A start need only tell roughly what belongs together. */
#define START_TOLERANCE 1e-4
#define START_ITERATIONS 50

void members_of_strengths(Runtime *runtime, const Factor *strengths)
{
    for (int32_t j = 0; j < strengths->count; j++) {
        double largest = 0, total = 0;

        /* GCC 12 for arm64 crashes on this loop if it is written with fmax. */
        for (int c = 0; c < strengths->rank; c++)
            if (factor_get(strengths, j, c) > largest)
                largest = factor_get(strengths, j, c);
        for (int c = 0; largest > 0 && c < strengths->rank; c++)
            total += pow(factor_get(strengths, j, c) / largest, 2);
        for (int c = 0; largest > 0 && c < strengths->rank; c++)
            factor_set(strengths, j, c, pow(factor_get(strengths, j, c) / largest, 2) / total);
        runtime->poll(runtime);
    }
}

/* Earlier components stay as they are. */
static Factor start_from_factors(Runtime *runtime, const Mixing *mixing, SolveSettings settings)
{
    double *divisors = sample_divisors(runtime, mixing->matrix, false, LOSS_FROBENIUS),
           norms[MAX_RANK];
    bool frozen[MAX_RANK] = {0};

    if (settings.earlier) {
        component_norms(runtime, settings.earlier, norms);
        for (int c = 0; c < settings.rank; c++)
            frozen[c] = norms[c] > 0;
        settings.frozen = frozen;
    }
    settings.tolerance = START_TOLERANCE;
    settings.max_iterations = START_ITERATIONS;
    settings.restarts = 1;
    settings.keeps_anchors = settings.is_start = true;

    Run run = solve_weighted(runtime, mixing->matrix, mixing->summary, divisors, &settings);
    Factor members = run.factors.scores;

    component_norms(runtime, &run.factors.basis, norms);
    factor_scale(runtime, &members, norms);
    members_of_strengths(runtime, &members);
    run.factors.scores = (Factor){0};
    run_release(runtime, &run);
    RELEASE(runtime, divisors);
    return members;
}

Basis mixture_of_earlier(Runtime *runtime, const Factor *earlier, const double *masses,
                         Decision decision)
{
    Basis basis = {*earlier, ALLOCATE(runtime, double, earlier->rank), DOUBLE, decision,
                   .learned.sizes = (double *)masses};

    for (int c = 0; c < earlier->rank; c++)
        basis.scales[c] = 1;
    likelihood_settle(runtime, &basis);
    return basis;
}

static Factor start_from_mixture(Runtime *runtime, const Mixing *mixing, const Factor *earlier,
                                 const double *masses)
{
    Basis basis = mixture_of_earlier(runtime, earlier, masses, mixing->decision);
    Projector *projector = projector_create(runtime, &basis, (Objective){0});
    Factor members = project(runtime, projector, (ProjectionRequest){mixing->matrix}).scores;

    projector_release(runtime, projector);
    RELEASE(runtime, basis.scales);
    RELEASE(runtime, basis.decision.intercepts);
    return members;
}

bool has_all_components(const double *masses, int rank)
{
    for (int c = 0; masses && c < rank; c++)
        if (!(masses[c] > 0))
            return false;
    return masses;
}

static double last_objective(const Mixed *mixed)
{
    return mixed->objectives[mixed->iterations - 1];
}

Fit fit_of_mixed(Runtime *runtime, const Matrix *matrix, Mixed mixed)
{
    Fit fit = {.basis = mixed.basis,
               .shares = ALLOCATE(runtime, double, mixed.basis.values.rank),
               .iterations = mixed.iterations,
               .objectives = mixed.objectives,
               .converged = mixed.converged,
               .reached_limit = !mixed.converged};

    runtime->report(runtime, PHASE_PROJECTING, mixed.iterations, NAN);
    fit_measure(runtime, matrix, &fit);
    fit.objective = last_objective(&mixed);
    return fit;
}

Fit fit_mixture(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                const SolveSettings *settings, const double *masses)
{
    Mixing mixing = {matrix,
                     summary,
                     mixture_decision(runtime, matrix, summary),
                     settings->steering,
                     .tolerance = settings->tolerance,
                     .max_iterations = settings->max_iterations,
                     .regroups = !settings->earlier};
    SolveSettings own = *settings;
    Mixed best = {0};

    for (int restart = 0; restart == 0 || (!settings->earlier && restart < settings->restarts);
         restart++) {
        Factor start = settings->earlier && has_all_components(masses, settings->rank)
                           ? start_from_mixture(runtime, &mixing, settings->earlier, masses)
                           : start_from_factors(runtime, &mixing, own);
        Mixed mixed = mix(runtime, &mixing, &start);
        bool is_better = restart == 0 || last_objective(&mixed) < last_objective(&best);
        Mixed worse = is_better ? best : mixed;

        best = is_better ? mixed : best;
        factor_release(runtime, &start);
        basis_release(runtime, &worse.basis);
        RELEASE(runtime, worse.objectives);
        own.start = START_RANDOM;
        own.seed = random_branch(own.seed, restart);
    }

    Fit fit = fit_of_mixed(runtime, matrix, best);

    (void)fit_renumber(runtime, &fit, settings->steering.count);
    return fit;
}
