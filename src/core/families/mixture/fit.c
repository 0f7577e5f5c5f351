/* A mixture in memory: start from a factorization or from an earlier mixture, and mix. */
#include "core/families/mixture/affinities.h"
#include "core/families/mixture/mixing.h"
#include "core/families/mixture/start.h"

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
    Mixture like = mixture_suited_to(runtime, fitting->matrix, fitting->summary);
    Mixing mixing = {fitting->matrix,
                     fitting->summary,
                     like,
                     settings.steering,
                     .tolerance = settings.tolerance,
                     .max_iterations = settings.max_iterations};
    Learned earlier = earlier_mixture(runtime, fitting, &like);
    Fit best = {0};

    for (int restart = 0; restart == 0 || (!settings.earlier && restart < settings.restarts);
         restart++) {
        Factor start =
            earlier.family
                ? score_once(runtime, &earlier, (Objective){0}, fitting->matrix)
                : start_from_spares(runtime, fitting->matrix, fitting->summary, settings);
        Affinities affinities =
            affinities_of_members(runtime, fitting->matrix, fitting->summary, &start, 0);

        mixing.like = suited_to_clarity(like, &affinities, fitting);
        factor_release(runtime, &affinities.values);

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
    calibrate_familiarity(runtime, fitting->matrix, &best.learned);
    return best;
}
