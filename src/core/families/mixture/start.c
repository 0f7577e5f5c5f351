#include "core/families/mixture/start.h"

#include <math.h>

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

/* Seeds and earlier components are unweighted means, so beside them all samples count alike. */
#define PADDING_WITH_GUIDES 100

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

Factor rough_members(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                     SolveSettings settings)
{
    double *divisors =
               padded_divisors(runtime, matrix,
                               settings.earlier || settings.steering.count > 0 ? PADDING_WITH_GUIDES
                                                                               : DEGREE_PADDING),
           norms[MAX_RANK];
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
