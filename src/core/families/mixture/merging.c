#include "core/families/mixture/merging.h"

#include <math.h>

#include <float.h>

/* So much of the mean of all samples is taken from each component before two are compared. */
#define CENTERING 0.6

/* Ward's criterion has the power 1, with which the largest theme stays in pieces. */
#define POWER_OF_SIZE 0.28

/*
 * Beside a theme that has most samples, any two others seem alike. There it costs up to this much
 * more to merge two that share less than by chance. Elsewhere that would only spare stray samples.
 */
#define COST_OF_SHORTAGE 3

/* Pieces of one theme share about as much as by chance, or more. */
#define LEAST_LIFT_IN_THEME 0.9

typedef struct Merging {
    Affinities *affinities;
    double dominance;
    int heirs[MAX_RANK]; /* one that is gone has an heir with a lower number */
    Factor costs;        /* row b has those of merging b into the components before it */
} Merging;

static double centered(const Affinities *self, int a, int b)
{
    return (factor_get(&self->values, a, b) -
            CENTERING * self->totals[a] * (self->totals[b] / self->total)) /
           self->total;
}

/* It rises from 0 to 1 as the chance that two samples have one theme goes from 0.4 to 0.6. */
static double find_dominance(const Affinities *self)
{
    double together = 0, all = DBL_MIN;

    for (int a = 0; a < self->values.rank; a++) {
        for (int b = 0; b < self->values.rank; b++) {
            together += lift_between(self, a, b) >= LEAST_LIFT_IN_THEME
                            ? self->sizes[a] * self->sizes[b]
                            : 0;
            all += self->sizes[a] * self->sizes[b];
        }
    }
    return fmax(0, fmin(1, (together / all - 0.4) / 0.2));
}

static double cost_of_merge(const Merging *self, int a, int b)
{
    const Affinities *all = self->affinities;

    if (!(all->sizes[a] > 0 && all->sizes[b] > 0))
        return -INFINITY;

    double shortage = fmax(0, 1 - lift_between(all, a, b));
    double cosine = centered(all, a, b) /
                    sqrt(fmax(1e-20, centered(all, a, a)) * fmax(1e-20, centered(all, b, b)));

    return (1 - cosine + COST_OF_SHORTAGE * self->dominance * shortage * shortage) *
           pow(1 / (1 / all->sizes[a] + 1 / all->sizes[b]), POWER_OF_SIZE);
}

static void set_costs(const Merging *self, int one)
{
    for (int other = 0; other < self->costs.rank; other++)
        if (self->heirs[other] == other)
            factor_set(&self->costs, larger(one, other), (int)smaller(one, other),
                       cost_of_merge(self, one, other));
}

static void merge_cheapest(Merging *self, int first_free)
{
    const Factor *affinities = &self->affinities->values;
    double least = INFINITY;
    int heir = 0, gone = 0, count = affinities->rank;

    for (int b = (int)larger(1, first_free); b < count; b++) {
        const double *costs = factor_row(&self->costs, b);

        for (int a = 0; self->heirs[b] == b && a < b; a++) {
            if ((gone == 0 || costs[a] < least) && self->heirs[a] == a) {
                least = costs[a];
                heir = a;
                gone = b;
            }
        }
    }
    for (int c = 0; c < count; c++)
        factor_set(affinities, heir, c,
                   factor_get(affinities, heir, c) + factor_get(affinities, gone, c));
    for (int c = 0; c < count; c++)
        factor_set(affinities, c, heir,
                   factor_get(affinities, c, heir) + factor_get(affinities, c, gone));
    self->affinities->sizes[heir] += self->affinities->sizes[gone];
    self->affinities->totals[heir] += self->affinities->totals[gone];
    self->heirs[gone] = heir;
    set_costs(self, heir);
}

void number_by_merging(Runtime *runtime, Affinities *affinities, int first_free, int rank,
                       int *numbers)
{
    int count = affinities->values.rank;
    Merging self = {affinities, find_dominance(affinities),
                    .costs = factor_create(runtime, count, count, DOUBLE)};

    for (int c = 0; c < count; c++)
        self.heirs[c] = c;
    for (int c = 0; c < count; c++) {
        set_costs(&self, c);
        runtime->poll(runtime);
    }
    for (int left = count; left > rank; left--) {
        merge_cheapest(&self, first_free);
        runtime->poll(runtime);
    }
    for (int c = 0, next = 0; c < count; c++)
        numbers[c] = self.heirs[c] == c ? next++ : numbers[self.heirs[c]];
    factor_release(runtime, &self.costs);
    factor_release(runtime, &affinities->values);
}

Factor add_by_number(Runtime *runtime, const Factor *factor, const int *numbers, int rank)
{
    Factor sums = factor_create(runtime, factor->count, rank, DOUBLE);

    for (int32_t i = 0; i < factor->count; i++) {
        double *row = factor_row(&sums, i);

        for (int c = 0; c < factor->rank; c++)
            row[numbers[c]] += factor_get(factor, i, c);
        runtime->poll(runtime);
    }
    return sums;
}
