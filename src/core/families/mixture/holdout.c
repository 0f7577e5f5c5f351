#include "core/families/mixture/holdout.h"

#include <math.h>

#include "core/families/mixture/likelihood.h"
#include "core/families/mixture/mixture.h"

static bool is_held(const Holdout *holdout, int32_t sample, int32_t feature)
{
    return random_branch(random_branch(holdout->random, sample), feature) % N_GROUPS == 0;
}

Holdout holdout_of_words(Runtime *runtime, const Matrix *matrix, uint64_t seed)
{
    Holdout holdout = {matrix, matrix_copy(runtime, matrix, false),
                       .random = random_branch(seed, HOLDOUT_STREAM)};

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        Sample *sample = &holdout.training.samples[j];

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

/* A feature's probability in a component is (count + padding) times the exponential of the
 * intercept. */
static double relative_perplexity(Runtime *runtime, const Holdout *holdout, const Basis *basis)
{
    const Decision *decision = &basis->decision;
    Projector *projector = projector_create(runtime, basis, (Objective){0});
    Factor members = project(runtime, projector, (ProjectionRequest){&holdout->training}).scores;
    double *rates = likelihood_rates(runtime, basis), gains[MAX_RANK], parts[MAX_RANK], gain = 0,
           mass = 0;

    likelihood_gains(basis, gains);
    for (int32_t j = 0; j < members.count; j++) {
        const Sample *sample = &holdout->whole->samples[j];

        for (int c = 0; c < members.rank; c++)
            parts[c] = factor_get(&members, j, c) * exp(decision->intercepts[c]);
        for (int32_t i = 0; i < sample->count; i++) {
            int32_t feature = sample_feature(sample, i);
            double weight = sample_weight(holdout->whole, j) *
                            (sample_value(sample, i) / holdout->summary.largest);
            double total = 0, probability = 0;

            if (!is_held(holdout, j, feature) || rates[feature] == 0 ||
                holdout->training.samples[j].count == 0)
                continue;
            for (int c = 0; c < members.rank; c++)
                total += factor_get(&basis->values, feature, c) * gains[c];
            for (int c = 0; c < members.rank; c++)
                probability += parts[c] * (factor_get(&basis->values, feature, c) * gains[c] +
                                           decision->padding * sqrt(total));
            gain += weight * log(probability / rates[feature]);
            mass += weight;
        }
        runtime->poll(runtime);
    }
    RELEASE(runtime, rates);
    factor_release(runtime, &members);
    projector_release(runtime, projector);
    return mass > 0 ? exp(-gain / mass) : 1;
}

static Attempt attempt_mixture(Runtime *runtime, const Holdout *holdout,
                               const SolveSettings *settings)
{
    Fit fit = fit_mixture(runtime, &holdout->training, &holdout->summary, settings, NULL);
    Attempt attempt = {fit.basis.values, fit.objective,
                       relative_perplexity(runtime, holdout, &fit.basis), fit.reached_limit};

    RELEASE(runtime, fit.objectives);
    return attempt;
}

RankTrial holdout_try_mixture(Runtime *runtime, const Holdout *holdout,
                              const SolveSettings *settings)
{
    return holdout_try_by(runtime, holdout, settings, attempt_mixture);
}
