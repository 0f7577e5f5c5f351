#include "core/families/mixture/regrouping.h"

#include <math.h>
#include <string.h>

#include "core/data/random.h"
#include "core/linalg/gram.h"

#define POWER_STEPS 8

/* A membership that was cut to zero counts as this. */
#define LEAST_MEMBERSHIP 1e-20

static double weight_of(const Regrouping *self, int32_t j)
{
    return factor_get(self->members, j, self->homes[j]);
}

/* Centres each component's sides, scales them to unit norm, and keeps that norm as its spread. */
static void normalize_sides(Regrouping *self)
{
    double totals[MAX_RANK] = {0}, means[MAX_RANK] = {0}, squares[MAX_RANK] = {0};

    for (int32_t j = 0; j < self->matrix->n_samples; j++) {
        totals[self->homes[j]] += weight_of(self, j);
        means[self->homes[j]] += weight_of(self, j) * self->sides[j];
    }
    for (int32_t j = 0; j < self->matrix->n_samples; j++) {
        self->sides[j] -=
            totals[self->homes[j]] > 0 ? means[self->homes[j]] / totals[self->homes[j]] : 0;
        squares[self->homes[j]] += weight_of(self, j) * self->sides[j] * self->sides[j];
    }
    for (int c = 0; c < self->members->rank; c++)
        self->spreads[c] = sqrt(squares[c]);
    for (int32_t j = 0; j < self->matrix->n_samples; j++)
        self->sides[j] =
            self->spreads[self->homes[j]] > 0 ? self->sides[j] / self->spreads[self->homes[j]] : 0;
}

/* One step of the power method, for all components at once. Samples count at unit norm. */
static void turn_axes(Regrouping *self, const double *norms, float *axes)
{
    const Matrix *matrix = self->matrix;

    memset(axes, 0, sizeof(float) * matrix->n_features * self->members->rank);
    for (int round = 0; round < 2; round++) {
        for (int32_t j = 0; j < matrix->n_samples; j++) {
            const Sample sample = matrix->samples[j];
            float *axis = axes + (int64_t)self->homes[j] * matrix->n_features;
            double reciprocal = norms[j] > 0 ? 1 / norms[j] : 0, side = 0;
            double pull = weight_of(self, j) * self->sides[j] * reciprocal;

            for (int32_t i = 0; round == 0 && i < sample.count; i++)
                axis[sample_feature(&sample, i)] += (float)(pull * sample_value(&sample, i));
            for (int32_t i = 0; round == 1 && i < sample.count; i++)
                side += axis[sample_feature(&sample, i)] * sample_value(&sample, i);
            self->sides[j] = round == 1 ? side * reciprocal : self->sides[j];
            self->runtime->poll(self->runtime);
        }
    }
    normalize_sides(self);
}

static int likeliest(const float *members, int rank)
{
    int best = 0;

    for (int c = 1; c < rank; c++)
        best = members[c] > members[best] ? c : best;
    return best;
}

void regrouping_begin(Regrouping *self)
{
    Runtime *runtime = self->runtime;
    const Matrix *matrix = self->matrix;
    float *axes = ALLOCATE(runtime, float, (int64_t)matrix->n_features * self->members->rank);
    double *norms = ALLOCATE(runtime, double, matrix->n_samples);

    self->homes = ALLOCATE(runtime, int32_t, matrix->n_samples);
    self->sides = ALLOCATE(runtime, double, matrix->n_samples);
    memset(self->is_needed, 0, sizeof(self->is_needed));
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        self->homes[j] = likeliest(factor_row(self->members, j), self->members->rank);
        self->sides[j] = random_uniform(0, j);
        norms[j] = sample_norm(&matrix->samples[j]);
        runtime->poll(runtime);
    }
    normalize_sides(self);
    for (int step = 0; step < POWER_STEPS; step++)
        turn_axes(self, norms, axes);
    RELEASE(runtime, axes);
    RELEASE(runtime, norms);
}

/* The component without which the objective would rise least, before the others make up for it. */
static int most_dispensable(const Regrouping *self, int other_than)
{
    int rank = self->members->rank, best = -1;
    double losses[MAX_RANK] = {0};

    for (int32_t j = 0; j < self->matrix->n_samples; j++) {
        const float *members = factor_row(self->members, j);
        int home = likeliest(members, rank);
        double others = 0;

        for (int c = 0; c < rank; c++)
            others += c == home ? 0 : members[c];

        double weight = others + members[home];

        if (weight > 0)
            losses[home] -= weight * self->masses[j] * log(fmax(LEAST_MEMBERSHIP, others / weight));
        self->runtime->poll(self->runtime);
    }
    for (int c = self->first_free; c < rank; c++)
        if (c != other_than && !self->is_needed[c] && (best < 0 || losses[c] < losses[best]))
            best = c;
    return best;
}

int regrouping_propose(Regrouping *self)
{
    int rank = self->members->rank, split = -1;

    for (int c = self->first_free; c < rank; c++)
        if (self->spreads[c] > 0 && (split < 0 || self->spreads[c] > self->spreads[split]))
            split = c;

    int freed = split < 0 ? -1 : most_dispensable(self, split);

    for (int32_t j = 0; freed >= 0 && j < self->matrix->n_samples; j++) {
        float *members = factor_row(self->members, j), given_up = members[freed];

        members[freed] = 0;

        int heir = likeliest(members, rank);

        members[heir] += members[heir] > 0 ? given_up : 0;
        if (self->homes[j] == split && self->sides[j] > 0) {
            members[freed] = members[split];
            members[split] = 0;
        }
        self->runtime->poll(self->runtime);
    }
    if (freed >= 0)
        self->spreads[split] = -1;
    return freed;
}

void regrouping_end(Regrouping *self)
{
    RELEASE(self->runtime, self->homes);
    RELEASE(self->runtime, self->sides);
}

/* Ward's criterion: how much the squared distances of the members to their mean would grow. */
static double cost_of_merge(const Factor *gram, const double *sizes, int a, int b)
{
    if (!(sizes[a] > 0 && sizes[b] > 0))
        return 0;
    return (factor_get(gram, a, a) * sizes[b] / sizes[a] +
            factor_get(gram, b, b) * sizes[a] / sizes[b] - 2 * factor_get(gram, a, b)) /
           (sizes[a] + sizes[b]);
}

/* A component that has been merged away has an heir with a lower number than its own. */
static void merge_nearest(const Factor *gram, double *sizes, int first_free, int *heirs)
{
    double least = INFINITY;
    int heir = 0, gone = 0;

    for (int b = (int)larger(1, first_free); b < gram->rank; b++) {
        for (int a = 0; heirs[b] == b && a < b; a++) {
            double cost = cost_of_merge(gram, sizes, a, b);

            if (heirs[a] == a && (gone == 0 || cost < least)) {
                least = cost;
                heir = a;
                gone = b;
            }
        }
    }
    for (int c = 0; c < gram->rank; c++)
        factor_set(gram, heir, c, factor_get(gram, heir, c) + factor_get(gram, gone, c));
    for (int c = 0; c < gram->rank; c++)
        factor_set(gram, c, heir, factor_get(gram, c, heir) + factor_get(gram, c, gone));
    sizes[heir] += sizes[gone];
    heirs[gone] = heir;
}

Factor regrouping_merge(Runtime *runtime, const Factor *sums, double *sizes, int first_free,
                        int rank)
{
    Factor gram = gram_of(runtime, sums),
           merged = factor_create(runtime, sums->count, rank, DOUBLE);
    int heirs[MAX_RANK] = {0}, numbers[MAX_RANK] = {0};

    for (int c = 0; c < sums->rank; c++)
        heirs[c] = c;
    for (int left = sums->rank; left > rank; left--) {
        merge_nearest(&gram, sizes, first_free, heirs);
        runtime->poll(runtime);
    }
    for (int c = 0, next = 0; c < sums->rank; c++) {
        numbers[c] = heirs[c] == c ? next++ : numbers[heirs[c]];
        if (heirs[c] == c)
            sizes[numbers[c]] = sizes[c];
    }
    for (int32_t i = 0; i < sums->count; i++) {
        double *row = factor_row(&merged, i);

        for (int c = 0; c < sums->rank; c++)
            row[numbers[c]] += factor_get(sums, i, c);
        runtime->poll(runtime);
    }
    factor_release(runtime, &gram);
    return merged;
}
