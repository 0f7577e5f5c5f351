/*
 * Memberships only say which component is nearest. A sample's evidence says how near: it is the
 * mean likelihood weight of its features in that component, where an unknown feature counts 0.
 */
#include "core/families/mixture/mixing.h"

#include <float.h>
#include <math.h>

#include "core/data/exponential.h"
#include "core/data/ranking.h"
#include "core/data/subsets.h"

/* At most this part of new samples like the mixture's own is taken for foreign. */
#define FOREIGN_PART 0.055

/* A sample with this part of the usual evidence has a topic, however alike the others are. */
#define ENOUGH_EVIDENCE 0.55

/* Familiarity rises from 0 to 1 within a quarter of the least evidence, to either side. */
#define STEEPNESS 2

/* Even the most foreign sample has nearest components. */
#define LEAST_FAMILIARITY 0.001

double familiarity_of(const Mixture *mixture, int nearest, double evidence)
{
    double least =
        mixture->usual_evidence ? mixture->least_evidence * mixture->usual_evidence[nearest] : 0;

    if (!(least > 0))
        return 1;

    double part = fmax(0, fmin(1, 0.5 + STEEPNESS * (evidence / least - 1)));

    return fmax(LEAST_FAMILIARITY, part * part * (3 - 2 * part));
}

double *find_usual_evidence(Runtime *runtime, const Learned *learned)
{
    const Factor *values = &learned->basis.values;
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
    return evidence / mass * (1 - sample->unknown);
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
        double evidence =
            c >= 0 && usual[c] > 0
                ? evidence_without(learned, gains, &drawn.samples[j], sample_weight(&drawn, j), c) /
                      usual[c]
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
