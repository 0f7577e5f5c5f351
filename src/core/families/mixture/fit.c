/* A mixture in memory: start from a factorization or from an earlier mixture, and mix. */
#include "core/families/mixture/mixing.h"

#include <math.h>

#include "core/families/factors/factors.h"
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

/* Returns memberships from a rough factorization, in which earlier components stay as they are. */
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

Learned earlier_mixture(Runtime *runtime, const Fitting *fitting, const Mixture *like)
{
    int rank = fitting->settings.rank;

    if (!fitting->settings.earlier || !fitting->masses)
        return (Learned){0};
    for (int c = 0; c < rank; c++)
        if (!(fitting->masses[c] > 0))
            return (Learned){0};

    Basis basis = {*fitting->settings.earlier, ALLOCATE(runtime, double, rank), DOUBLE};

    for (int c = 0; c < rank; c++)
        basis.scales[c] = 1;
    return mixture_create(runtime, basis, like, fitting->masses);
}

/* The settings' tolerance and iterations are the mixture's, and their solver makes its start. */
Fit mixture_fit(Runtime *runtime, const Fitting *fitting)
{
    SolveSettings settings = fitting->settings;
    Mixing mixing = {fitting->matrix,
                     fitting->summary,
                     mixture_suited_to(runtime, fitting->matrix, fitting->summary),
                     settings.steering,
                     .tolerance = settings.tolerance,
                     .max_iterations = settings.max_iterations,
                     .regroups = !settings.earlier};
    Learned earlier = earlier_mixture(runtime, fitting, &mixing.like);
    Fit best = {0};

    for (int restart = 0; restart == 0 || (!settings.earlier && restart < settings.restarts);
         restart++) {
        Factor start = earlier.family
                           ? score_once(runtime, &earlier, (Objective){0}, fitting->matrix)
                           : start_from_factors(runtime, &mixing, settings);
        Fit fit = mix(runtime, &mixing, &start);
        bool is_better = restart == 0 || fit.objective < best.objective;
        Fit worse = is_better ? best : fit;

        best = is_better ? fit : best;
        factor_release(runtime, &start);
        basis_release(runtime, &worse.learned.basis);
        RELEASE(runtime, worse.objectives);
        settings.start = START_RANDOM;
        settings.seed = random_branch(settings.seed, restart);
    }
    measure_mixed(runtime, fitting->matrix, &best);
    (void)fit_renumber(runtime, &best, settings.steering.count);
    return best;
}
