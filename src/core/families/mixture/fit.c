/* A mixture in memory: start from a factorization or from an earlier mixture, and mix. */
#include "core/data/subsets.h"
#include "core/families/mixture/affinities.h"
#include "core/families/mixture/landmarks.h"
#include "core/families/mixture/mixing.h"
#include "core/families/mixture/start.h"

/* Telling embeddings show the themes in so many samples, and so many more for each component. */
#define ENOUGH_SAMPLES 8000
#define ENOUGH_PER_COMPONENT 30
#define TELLING_NORM 0.5

/* Their themes are settled long before the objective is, so they get this many times the tolerance.
 */
#define ROUGHNESS 5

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
static Fit mix_from(Runtime *runtime, const Fitting *fitting, const Fitting *described,
                    Mixture like, Factor start)
{
    const SolveSettings *settings = &fitting->settings;
    Affinities affinities =
        affinities_of_members(runtime, described->matrix, described->summary, &start, 0);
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
static Fit mix_from_spares(Runtime *runtime, const Fitting *fitting, const Fitting *described,
                           Mixture like, SolveSettings settings)
{
    Fit fit = mix_from(runtime, fitting, described, like,
                       start_from_spares(runtime, described->matrix, described->summary, settings));

    if (!has_many_dead(((const Mixture *)fit.learned.state)->sizes, &settings))
        return fit;

    Factor members = score_once(runtime, &fit.learned, (Objective){0}, fitting->matrix);

    discard(runtime, &fit);
    revive_by_splitting(runtime, described->matrix, settings, &members);
    return mix_from(runtime, fitting, described, like, members);
}

/* The settings' tolerance and iterations are the mixture's, and their solver makes its start. */
static Fit best_of_starts(Runtime *runtime, const Fitting *fitting)
{
    const Fitting *described = describe_by_landmarks(runtime, fitting);
    SolveSettings settings = described->settings;
    Mixture like = mixture_suited_to(runtime, fitting->matrix, fitting->summary);
    Learned earlier = earlier_mixture(runtime, fitting, &like);
    Fit best = earlier.family
                   ? mix_from(runtime, fitting, described, like,
                              score_once(runtime, &earlier, (Objective){0}, fitting->matrix))
                   : mix_from_spares(runtime, fitting, described, like, settings);

    for (int restart = 1; !settings.earlier && restart < settings.restarts; restart++) {
        settings.start = START_RANDOM;
        settings.seed = random_branch(settings.seed, restart - 1);

        Fit fit = mix_from_spares(runtime, fitting, described, like, settings),
            worse = fit.objective < best.objective ? best : fit;

        best = fit.objective < best.objective ? fit : best;
        discard(runtime, &worse);
    }
    described_release(runtime, described, fitting);
    return best;
}

static bool has_telling_embeddings(const Matrix *matrix)
{
    double total = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++)
        total += tail_norm(&matrix->samples[j]);
    return total > TELLING_NORM * matrix->n_samples;
}

/* Finds the themes in a part of the samples, and only then mixes all. */
static Fit fit_by_way_of_part(Runtime *runtime, const Fitting *fitting, Matrix part)
{
    MatrixSummary summary = matrix_summarize(runtime, &part);
    Fitting first = *fitting;

    first.matrix = &part;
    first.summary = &summary;

    Fit rough = best_of_starts(runtime, &first);
    const Mixture *like = rough.learned.state;
    Factor start = factor_create(runtime, fitting->matrix->n_samples, first.settings.rank, SINGLE);
    Mixing mixing = {fitting->matrix,
                     fitting->summary,
                     *like,
                     first.settings.steering,
                     &rough.learned.basis,
                     like->sizes,
                     (bool[MAX_RANK]){0},
                     .only_guides = true,
                     .tolerance = first.settings.tolerance,
                     .max_iterations = first.settings.max_iterations};
    Fit fit = mix(runtime, &mixing, &start);

    factor_release(runtime, &start);
    discard(runtime, &rough);
    matrix_copy_release(runtime, &part);
    return fit;
}

Fit mixture_fit(Runtime *runtime, const Fitting *fitting)
{
    const Matrix *matrix = fitting->matrix;
    const SolveSettings settings = fitting->settings;
    bool is_telling = has_telling_embeddings(matrix);
    int64_t enough = ENOUGH_SAMPLES + (int64_t)ENOUGH_PER_COMPONENT * settings.rank;
    Matrix part = is_telling && !settings.earlier && 2 * (int64_t)matrix->n_samples > 3 * enough
                      ? matrix_draw(runtime, matrix, enough, random_branch(settings.seed, -1))
                      : (Matrix){0};
    Fitting own = *fitting;

    own.settings.tolerance *= is_telling ? ROUGHNESS : 1;

    Fit best = part.n_samples > 0 ? fit_by_way_of_part(runtime, &own, part)
                                  : best_of_starts(runtime, &own);

    measure_mixed(runtime, fitting->matrix, &best);
    (void)fit_renumber(runtime, &best, settings.steering.count);
    calibrate_familiarity(runtime, fitting->matrix, &best.learned);
    return best;
}
