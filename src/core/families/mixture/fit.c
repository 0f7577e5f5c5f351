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

/* Frees a fit that is not wanted. */
static void discard(Runtime *runtime, Fit *fit)
{
    basis_release(runtime, &fit->learned.basis);
    RELEASE(runtime, fit->objectives);
}

/* Takes the start over. */
static Fit mix_from(Runtime *runtime, const Fitting *fitting, Mixture like, Factor start)
{
    const SolveSettings *settings = &fitting->settings;
    Affinities affinities =
        affinities_of_members(runtime, fitting->matrix, fitting->summary, &start, 0);
    Mixing mixing = {fitting->matrix,
                     fitting->summary,
                     suited_to_clarity(like, &affinities, fitting),
                     settings->steering,
                     .tolerance = settings->tolerance,
                     .max_iterations = settings->max_iterations};

    factor_release(runtime, &affinities.values);

    Fit fit = mix(runtime, &mixing, &start);

    factor_release(runtime, &start);
    return fit;
}

/* A component can die in the fit while two themes share another. It then starts again, once. */
static Fit mix_from_spares(Runtime *runtime, const Fitting *fitting, Mixture like,
                           SolveSettings settings)
{
    const Matrix *matrix = fitting->matrix;
    Fit fit = mix_from(runtime, fitting, like,
                       start_from_spares(runtime, matrix, fitting->summary, settings));

    if (!has_many_dead(((const Mixture *)fit.learned.state)->sizes, &settings))
        return fit;

    Factor members = score_once(runtime, &fit.learned, (Objective){0}, matrix);

    discard(runtime, &fit);
    revive_by_splitting(runtime, matrix, settings, &members);
    return mix_from(runtime, fitting, like, members);
}

/* The settings' tolerance and iterations are the mixture's, and their solver makes its start. */
Fit mixture_fit(Runtime *runtime, const Fitting *fitting)
{
    SolveSettings settings = fitting->settings;
    Mixture like = mixture_suited_to(runtime, fitting->matrix, fitting->summary);
    Learned earlier = earlier_mixture(runtime, fitting, &like);
    Fit best = earlier.family
                   ? mix_from(runtime, fitting, like,
                              score_once(runtime, &earlier, (Objective){0}, fitting->matrix))
                   : mix_from_spares(runtime, fitting, like, settings);

    for (int restart = 1; !settings.earlier && restart < settings.restarts; restart++) {
        settings.start = START_RANDOM;
        settings.seed = random_branch(settings.seed, restart - 1);

        Fit fit = mix_from_spares(runtime, fitting, like, settings),
            worse = fit.objective < best.objective ? best : fit;

        best = fit.objective < best.objective ? fit : best;
        discard(runtime, &worse);
    }
    measure_mixed(runtime, fitting->matrix, &best);
    (void)fit_renumber(runtime, &best, settings.steering.count);
    calibrate_familiarity(runtime, fitting->matrix, &best.learned);
    return best;
}
