/*
 * Memberships only say which component is nearest. A sample's evidence says how near: it is the
 * mean likelihood weight of its features in that component, where an unknown feature counts 0.
 * An embedding adds its part of the margin.
 */
#include "core/families/mixture/mixing.h"

#include <float.h>
#include <math.h>

#include "core/data/exponential.h"
#include "core/data/ranking.h"
#include "core/data/subsets.h"
#include "core/families/mixture/embeddings.h"

/* At most this part of new samples like the mixture's own is taken for foreign. */
#define FOREIGN_PART 0.055

/* A sample with this part of the usual evidence has a topic, however alike the others are. */
#define ENOUGH_EVIDENCE 0.55

/* Familiarity rises from 0 to 1 within a quarter of the least evidence, to either side. */
#define STEEPNESS 2

/* Even the most foreign sample has nearest components. */
#define LEAST_FAMILIARITY 0.001

/* What a member of the component has on average, from the parts that this sample has. */
static double usual_for(const Mixture *mixture, const double *of_words, int component,
                        const Sample *sample)
{
    return (sample->count > 0 ? of_words[component] : 0) +
           (sample->tail ? PULL * mixture->lengths[component] : 0);
}

double familiarity_of(const Mixture *mixture, int nearest, const Sample *sample, double of_words,
                      double of_embedding)
{
    double least =
        mixture->usual_evidence
            ? mixture->least_evidence * usual_for(mixture, mixture->usual_evidence, nearest, sample)
            : 0;

    if (!(least > 0))
        return 1;

    double evidence = of_words * (1 - sample->unknown) + of_embedding;
    double part = fmax(0, fmin(1, 0.5 + STEEPNESS * (evidence / least - 1)));

    return fmax(LEAST_FAMILIARITY, part * part * (3 - 2 * part));
}

double *find_usual_evidence(Runtime *runtime, const Learned *learned)
{
    const Factor words = words_of(learned), *values = &words;
    double *evidence = ALLOCATE(runtime, double, values->rank), gains[MAX_RANK], masses[MAX_RANK];

    likelihood_gains(learned, gains);
    factor_sums(runtime, values, NULL, masses);
    for (int32_t i = 0; i < values->count; i++) {
        const double *row = factor_row(values, i);
        double padding =
            ((const Mixture *)learned->state)->padding * sqrt(total_count(values, i, gains));

        for (int c = 0; padding > DBL_MIN && c < values->rank; c++)
            if (row[c] > 0)
                evidence[c] += row[c] / masses[c] * logarithm(1 + row[c] * gains[c] / padding);
        runtime->poll(runtime);
    }
    return evidence;
}

/* The embedding's part of the margin, if the sample were not this part of the component. */
static double pull_without(const Learned *learned, const Sample *sample, double part, int component)
{
    Factor means = embedded_rows(learned->basis.values, sample->tail->count);
    double length = ((const Mixture *)learned->state)->lengths[component], product = 0;

    for (int32_t i = 0; i < means.count; i++)
        product += sample->tail->values[i] *
                   (factor_get(&means, i, component) * learned->basis.scales[component] -
                    part * sample->tail->values[i]);
    return length > 0 ? PULL * product / length : 0;
}

/* The evidence that a member would have if the mixture had not learned it. */
static double evidence_without(const Learned *learned, const double *gains, const Sample *sample,
                               double weight, int component)
{
    const Mixture *mixture = learned->state;
    const Basis *basis = &learned->basis;
    double part = weight / mixture->sizes[component], evidence = 0, mass = 0;

    for (int32_t i = 0; i < sample->count; i++) {
        Entry entry = sample->entries[i];
        double padding = mixture->padding * sqrt(total_count(&basis->values, entry.index, gains));
        double others = factor_get(&basis->values, entry.index, component) -
                        part * (entry.value / basis->scales[component]);

        if (others > 0 && padding > DBL_MIN)
            evidence += entry.value * logarithm(1 + others * gains[component] / padding);
        mass += entry.value;
    }
    return (mass > 0 ? evidence / mass * (1 - sample->unknown) : 0) +
           (sample->tail ? pull_without(learned, sample, part, component) : 0);
}

void calibrate_familiarity(Runtime *runtime, const Matrix *matrix, const Learned *learned)
{
    Mixture *mixture = learned->state;

    if (matrix->dense)
        return;

    Matrix drawn = matrix_draw(runtime, matrix, JUDGED_SAMPLES, 0);
    Factor members = score_once(runtime, learned, (Objective){0}, &drawn);
    Ranking lowest = ranking_create(runtime, 1 + (int64_t)(FOREIGN_PART * drawn.n_samples));
    double *usual = find_usual_evidence(runtime, learned), gains[MAX_RANK];

    likelihood_gains(learned, gains);
    for (int32_t j = 0; j < drawn.n_samples; j++) {
        int c = strongest_of(factor_row(&members, j), members.rank);
        const Sample *sample = &drawn.samples[j];
        double expected = c >= 0 ? usual_for(mixture, usual, c, sample) : 0;
        double evidence =
            expected > 0
                ? evidence_without(learned, gains, sample, sample_weight(&drawn, j), c) / expected
                : 0;

        /* One with no evidence at all would have had no topic in any case. */
        if (evidence > 0)
            ranking_offer(&lowest, -evidence, j);
        runtime->poll(runtime);
    }
    mixture->least_evidence = lowest.count > 0 ? fmin(ENOUGH_EVIDENCE, -lowest.items->value) : 0;
    mixture->usual_evidence = lowest.count > 0 ? usual : NULL;
    factor_release(runtime, &members);
    if (drawn.n_samples > 0)
        matrix_copy_release(runtime, &drawn);
}
