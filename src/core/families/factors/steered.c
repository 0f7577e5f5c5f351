/*
 * A seeded component starts as its anchor: what the samples with its seeds have more of than the
 * others. The free components settle around the anchors, and only then may those move too. One that
 * would move away from its seeds is held at its anchor instead.
 */
#include "core/families/factors/steered.h"

#include <math.h>

#include "core/families/factors/solve.h"
#include "core/linalg/gram.h"

/* A component has left its seeds if they have less than this of their part in its anchor. */
#define LEAST_LOYALTY 0.5

/* An anchor lacks this much of the mean of all samples. Some must stay of a seed that all have. */
#define BACKGROUND 0.9

/* Each attempt holds more components. After these, all are held. */
#define MOST_ATTEMPTS 3

static void add_sample(const Factor *sums, int component, const Sample *sample, double weight,
                       double unit)
{
    for (int32_t i = 0; i < sample->count; i++)
        ((double *)factor_row(sums, sample_feature(sample, i)))[component] +=
            weight * (fmax(0, sample_value(sample, i)) / unit);
}

/* Returns an anchor for each steered component. */
static Factor find_anchors(Runtime *runtime, const Matrix *matrix, double unit,
                           const Steering *steering)
{
    int count = steering->count;
    Factor anchors = factor_create(runtime, matrix->n_features, count, DOUBLE);
    Factor totals = factor_create(runtime, matrix->n_features, 1, DOUBLE);
    double parts[MAX_RANK], sizes[MAX_RANK] = {0};

    for (const Sample *sample = matrix->samples; sample < matrix->samples + matrix->n_samples;
         sample++) {
        (void)steering_parts(steering, sample, parts);
        add_sample(&totals, 0, sample, 1, unit);
        for (int c = 0; c < count; c++) {
            if (parts[c] > 0)
                add_sample(&anchors, c, sample, parts[c], unit);
            sizes[c] += parts[c];
        }
        runtime->poll(runtime);
    }
    for (int32_t i = 0; i < anchors.count; i++) {
        double *row = factor_row(&anchors, i);

        for (int c = 0; c < count; c++)
            row[c] = sizes[c] > 0
                         ? fmax(0, row[c] / sizes[c] -
                                       BACKGROUND * factor_get(&totals, i, 0) / matrix->n_samples)
                         : 0;
        runtime->poll(runtime);
    }
    factor_release(runtime, &totals);
    return anchors;
}

/* The part of a component's norm that is on its seeds. */
static double seed_part(const Factor *basis, int component, Seeds seeds, const double *norms)
{
    double sum = 0;

    for (int32_t i = 0; i < seeds.count; i++)
        sum += factor_get(basis, seeds.features[i], component);
    return norms[component] > 0 ? sum / norms[component] : 0;
}

typedef struct Anchoring {
    Runtime *runtime;
    const Steering *steering;
    double least_parts[MAX_RANK];
    bool frozen[MAX_RANK];
} Anchoring;

/* Puts each seeded component at its anchor, unless an earlier one is still about its seeds. */
static bool cast_anchors(Anchoring *self, const Matrix *matrix, double unit, const Factor *start)
{
    const Steering *steering = self->steering;
    double norms[MAX_RANK], earlier_norms[MAX_RANK];
    bool has_any = false;

    if (steering->count == steering->n_fixed)
        return false;

    Factor anchors = find_anchors(self->runtime, matrix, unit, steering);

    component_norms(self->runtime, &anchors, norms);
    component_norms(self->runtime, start, earlier_norms);
    for (int c = steering->n_fixed; c < steering->count; c++) {
        self->least_parts[c] = LEAST_LOYALTY * seed_part(&anchors, c, steering->seeds[c], norms);
        has_any |= self->frozen[c] = self->least_parts[c] > 0;
        if (seed_part(start, c, steering->seeds[c], earlier_norms) < self->least_parts[c])
            for (int32_t i = 0; i < start->count; i++)
                factor_set(start, i, c, factor_get(&anchors, i, c) / norms[c]);
        self->runtime->poll(self->runtime);
    }
    factor_release(self->runtime, &anchors);
    return has_any;
}

/* Freezes the components that have left their seeds, and returns whether there were any. */
static bool freeze_strays(Anchoring *self, const Factor *basis)
{
    double norms[MAX_RANK];
    bool has_any = false;

    component_norms(self->runtime, basis, norms);
    for (int c = self->steering->n_fixed; c < self->steering->count; c++)
        if (!self->frozen[c] &&
            seed_part(basis, c, self->steering->seeds[c], norms) < self->least_parts[c])
            has_any = self->frozen[c] = true;
    return has_any;
}

/* Lets the seeded components move, as far as they stay with their seeds. */
static Run release_anchors(Anchoring *self, const Matrix *matrix, const MatrixSummary *summary,
                           SolveSettings settings, Run held)
{
    Basis start = basis_from_solver(self->runtime, &held.factors.basis);

    settings.earlier = &start.values;
    settings.restarts = 1;
    for (int c = self->steering->n_fixed; c < self->steering->count; c++)
        self->frozen[c] = false;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        Run run = solve(self->runtime, matrix, summary, &settings);
        bool has_strays = freeze_strays(self, &run.factors.basis);

        run_release(self->runtime, has_strays ? &run : &held);
        if (!has_strays) {
            held = run;
            break;
        }
    }
    basis_release(self->runtime, &start);
    return held;
}

Run solve_steered(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                  const SolveSettings *settings)
{
    if (settings->steering.count == 0)
        return solve(runtime, matrix, summary, settings);

    Anchoring self = {runtime, &settings->steering};
    Factor start = settings->earlier
                       ? factor_copy(runtime, settings->earlier)
                       : factor_create(runtime, matrix->n_features, settings->rank, DOUBLE);
    SolveSettings own = *settings;

    for (int c = 0; c < settings->rank; c++)
        self.frozen[c] =
            c < settings->steering.n_fixed || (settings->frozen && settings->frozen[c]);
    own.earlier = &start;
    own.frozen = self.frozen;

    bool has_anchors = cast_anchors(&self, matrix, summary->largest, &start);
    Run held = solve(runtime, matrix, summary, &own);

    factor_release(runtime, &start);
    return has_anchors && !settings->keeps_anchors
               ? release_anchors(&self, matrix, summary, own, held)
               : held;
}
