/* A mixture's rank is judged by how well it predicts a random tenth of the non-zero entries. */
#include "core/fit/holdout.h"

#include <math.h>

#include "core/data/copies.h"
#include "core/families/mixture/mixing.h"

static bool is_held(const Holdout *holdout, int32_t sample, int32_t feature)
{
    return random_branch(((const Random *)holdout->state)[sample], feature) % N_GROUPS == 0;
}

Holdout mixture_hold_out(Runtime *runtime, const Matrix *matrix, const SolveSettings *settings)
{
    Random *streams = ALLOCATE(runtime, Random, matrix->n_samples); /* the same for equal samples */
    const int32_t *leaders = find_leaders(runtime, matrix, NULL, N_GROUPS);
    Holdout holdout = {
        *matrix, matrix_copy(runtime, matrix, false), .baseline = "their overall rates",
        .advice = "The samples are too few or too short. Go by stability, and read the topics.",
        .state = streams};

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        Sample *sample = &holdout.training.samples[j];

        streams[j] =
            random_branch(random_branch(settings->seed, HOLDOUT_STREAM), leader_of(leaders, j));
        for (Entry *entry = sample->entries; entry < sample->entries + sample->count; entry++) {
            if (is_held(&holdout, j, entry->index)) {
                holdout.held_norm =
                    hypot(holdout.held_norm, sample_weight(matrix, j) > 0 ? entry->value : 0);
                entry->index = -1;
            }
        }
        sample_renumber(sample, NULL);
        runtime->poll(runtime);
    }
    holdout.summary = matrix_summarize(runtime, &holdout.training);
    return holdout;
}

/*
 * The same components without priors. Smoothing goes by their mean size, so tiny ones would seem to
 * help merely by lowering it. Here it goes by the size of a sample's own component.
 */
static Learned for_predictions(Runtime *runtime, const Holdout *holdout, const Learned *learned)
{
    const Mixture *mixture = learned->state;
    Mixture like = mixture_suited_to(runtime, &holdout->training, &holdout->summary);
    int rank = learned->basis.values.rank;
    double shares[MAX_RANK], squares = 0;

    shares_of(mixture->sizes, rank, shares);
    for (int c = 0; c < rank; c++)
        squares += shares[c] * shares[c];
    like.smoothing *= rank * squares;
    return mixture_create(runtime, learned->basis, &like, mixture->sizes);
}

/*
 * The perplexity of the held-out entries, over that under the features' own rates. A feature's
 * probability in a component is (count + padding) times the exponential of the intercept.
 */
static double relative_perplexity(Runtime *runtime, const Holdout *holdout, const Learned *learned)
{
    const Basis *basis = &learned->basis;
    const Mixture *mixture = for_predictions(runtime, holdout, learned).state;
    Factor members = score_once(runtime, learned, (Objective){0}, &holdout->training);
    double *rates = likelihood_rates(runtime, learned), gains[MAX_RANK], parts[MAX_RANK], gain = 0,
           mass = 0;

    likelihood_gains(learned, gains);
    for (int32_t j = 0; j < members.count; j++) {
        const Sample *sample = &holdout->whole.samples[j];

        for (int c = 0; c < members.rank; c++)
            parts[c] = factor_get(&members, j, c) * exp(mixture->intercepts[c]);
        for (int32_t i = 0; i < sample->count; i++) {
            int32_t feature = sample_feature(sample, i);
            double weight = sample_weight(&holdout->whole, j) *
                            (sample_value(sample, i) / holdout->summary.largest);
            double total = 0, probability = 0;

            if (!is_held(holdout, j, feature) || rates[feature] == 0 ||
                holdout->training.samples[j].count == 0)
                continue;
            for (int c = 0; c < members.rank; c++)
                total += factor_get(&basis->values, feature, c) * gains[c];
            for (int c = 0; c < members.rank; c++)
                probability += parts[c] * (factor_get(&basis->values, feature, c) * gains[c] +
                                           mixture->padding * sqrt(total));
            gain += weight * log(probability / rates[feature]);
            mass += weight;
        }
        runtime->poll(runtime);
    }
    RELEASE(runtime, rates);
    factor_release(runtime, &members);

    return mass > 0 ? exp(-gain / mass) : 1;
}

Attempt mixture_attempt(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings)
{
    Fit fit = mixture_fit(
        runtime, &(Fitting){&mixture_family, &holdout->training, &holdout->summary, *settings});
    Attempt attempt = {fit.learned.basis.values, fit.objective,
                       relative_perplexity(runtime, holdout, &fit.learned), fit.reached_limit};

    RELEASE(runtime, fit.objectives);
    return attempt;
}
