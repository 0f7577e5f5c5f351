#include "core/families/mixture/start.h"

#include <math.h>

#include "core/data/subsets.h"
#include "core/families/factors/factors.h"
#include "core/families/mixture/merging.h"
#include "core/linalg/gram.h"
#include "core/solve/ncw.h"

#define SPARES_PER_COMPONENT 0.5
#define FEWEST_SPARES 12

/* A start need only tell roughly what belongs together. */
#define START_TOLERANCE 1e-4
#define START_ITERATIONS 15

/* This part of the mean degree is added to each, or a few copies of an odd sample would be a theme.
 */
#define DEGREE_PADDING 0.05

#define LEVELLING_PADDING 100

/* A component is dead with this part of a mean share. It matters once this part of all are. */
#define DEAD_SHARE 0.05

#define MANY_DEAD 0.08

int rank_with_spares(int rank, int64_t most)
{
    int64_t wanted = rank + (int64_t)(SPARES_PER_COMPONENT * rank + FEWEST_SPARES);

    return rank == 1 ? 1 : (int)larger(rank, smaller(wanted, smaller(most, MAX_RANK)));
}

void members_of_strengths(Runtime *runtime, const Factor *strengths)
{
    for (int32_t j = 0; j < strengths->count; j++) {
        double largest = 0, total = 0;

        /* GCC 12 for arm64 crashes on this loop if it is written with fmax. */
        for (int c = 0; c < strengths->rank; c++)
            if (factor_get(strengths, j, c) > largest)
                largest = factor_get(strengths, j, c);
        for (int c = 0; largest > 0 && c < strengths->rank; c++)
            total += pow(factor_get(strengths, j, c) / largest, 2);
        for (int c = 0; largest > 0 && c < strengths->rank; c++)
            factor_set(strengths, j, c, pow(factor_get(strengths, j, c) / largest, 2) / total);
        runtime->poll(runtime);
    }
}

/* Normalised-cut weights let a factorization see small themes. */
static double *padded_divisors(Runtime *runtime, const Matrix *matrix, double padding)
{
    double *divisors = sample_divisors(runtime, matrix, true, LOSS_FROBENIUS), mean = 0, count = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        if (sample_weight(matrix, j) > 0 && sample_norm(&matrix->samples[j]) > 0) {
            mean += divisors[j] * sqrt(sample_weight(matrix, j));
            count++;
        }
        runtime->poll(runtime);
    }
    for (int32_t j = 0; count > 0 && j < matrix->n_samples; j++)
        divisors[j] = hypot(divisors[j], mean / count * sqrt(padding / sample_weight(matrix, j)));
    return divisors;
}

static Factor factor_roughly(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                             SolveSettings settings, double padding)
{
    double *divisors = padded_divisors(runtime, matrix, padding), norms[MAX_RANK];
    bool frozen[MAX_RANK] = {0};

    if (settings.earlier) {
        component_norms(runtime, settings.earlier, norms);
        for (int c = 0; c < settings.rank; c++)
            frozen[c] = norms[c] > 0;
        settings.frozen = frozen;
    }
    settings.tolerance = START_TOLERANCE;
    settings.max_iterations = START_ITERATIONS;
    settings.restarts = 1;
    settings.keeps_anchors = settings.is_start = true;

    Run run = solve_weighted(runtime, matrix, summary, divisors, &settings);
    Factor members = run.factors.scores;

    component_norms(runtime, &run.factors.basis, norms);
    factor_scale(runtime, &members, norms);
    members_of_strengths(runtime, &members);
    run.factors.scores = (Factor){0};
    run_release(runtime, &run);
    RELEASE(runtime, divisors);
    return members;
}

Factor rough_members(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                     SolveSettings settings)
{
    /* Seeds and earlier components are unweighted means, so beside them all samples count alike. */
    return factor_roughly(runtime, matrix, summary, settings,
                          settings.earlier || settings.steering.count > 0 ? LEVELLING_PADDING
                                                                          : DEGREE_PADDING);
}

Factor start_from_spares(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                         SolveSettings settings)
{
    int rank = settings.rank, numbers[MAX_RANK];

    if (!settings.earlier && settings.steering.count < rank)
        settings.rank = rank_with_spares(
            rank, smaller(matrix->n_samples / SAMPLES_PER_SPARE, matrix->n_features));

    Factor members = rough_members(runtime, matrix, summary, settings);

    if (settings.rank == rank)
        return members;

    Affinities affinities = affinities_of_members(runtime, matrix, summary, &members, 0);

    number_by_merging(runtime, &affinities, settings.steering.count, rank, numbers);

    Factor merged = add_by_number(runtime, &members, numbers, rank);

    factor_release(runtime, &members);
    return merged;
}

static bool is_dead(const double *shares, int component, int rank)
{
    return shares[component] < DEAD_SHARE / rank;
}

bool has_many_dead(const double *sizes, const SolveSettings *settings)
{
    double shares[MAX_RANK];
    int n_dead = 0;

    shares_of(sizes, settings->rank, shares);
    for (int c = settings->steering.count; c < settings->rank; c++)
        n_dead += is_dead(shares, c, settings->rank);
    return n_dead >= MANY_DEAD * settings->rank;
}

static void split_members(Runtime *runtime, const Matrix *matrix, SolveSettings settings,
                          const Factor *members, int whole, int part)
{
    bool *chosen = ALLOCATE(runtime, bool, matrix->n_samples);

    for (int32_t j = 0; j < matrix->n_samples; j++)
        chosen[j] = factor_get(members, j, whole) > 0.5;

    Matrix own = matrix_select(runtime, matrix, chosen);
    MatrixSummary summary = matrix_summarize(runtime, &own);
    Factor halves =
        own.n_samples > 1 && summary.norm > 0
            ? factor_roughly(runtime, &own, &summary,
                             (SolveSettings){settings.method, 2, settings.start, settings.seed},
                             LEVELLING_PADDING)
            : (Factor){0};

    for (int32_t j = 0, row = 0; row < halves.count; j++) {
        double moved =
            chosen[j] ? factor_get(members, j, whole) * factor_get(&halves, row++, 1) : 0;

        factor_set(members, j, part, factor_get(members, j, part) + moved);
        factor_set(members, j, whole, factor_get(members, j, whole) - moved);
    }
    factor_release(runtime, &halves);
    RELEASE(runtime, own.samples);
    RELEASE(runtime, chosen);
}

void revive_by_splitting(Runtime *runtime, const Matrix *matrix, SolveSettings settings,
                         const Factor *members)
{
    int first = settings.steering.count;
    double shares[MAX_RANK];

    for (int c = first; c < members->rank; c++) {
        if (c == first || is_dead(shares, c, members->rank)) {
            factor_sums(runtime, members, matrix->weights, shares);
            shares_of(shares, members->rank, shares);
        }

        int largest = strongest_of(shares + first, members->rank - first);

        if (is_dead(shares, c, members->rank) && largest >= 0 && first + largest != c)
            split_members(runtime, matrix, settings, members, first + largest, c);
    }
}
