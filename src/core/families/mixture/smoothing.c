/* How sharp and how smooth a mixture is, and which counts its smoothing makes needless. */
#include "core/families/mixture/smoothing.h"

#include <math.h>

#include "core/families/mixture/embeddings.h"

/* The smoothing suits texts, which diverge from their mean by at least this much. */
#define SMOOTHING 0.7
#define DIVERGENCE_OF_TEXTS 3.5

/* Samples that differ less than this are as good as equal. */
#define LEAST_DIVERGENCE 1e-4

/* A count below this part of its padding decides nothing, and is not stored. */
#define NEGLIGIBLE_COUNT 0.01

double sample_mass(const Sample *sample, double unit)
{
    double mass = 0;

    for (int32_t i = 0; i < sample->count; i++)
        mass += sample_value(sample, i) / unit;
    return mass;
}

/* The mean divergence of a sample's distribution from that of all: its information per unit of
 * mass. */
static double mean_divergence(Runtime *runtime, const Matrix *matrix, double unit)
{
    double *totals = ALLOCATE(runtime, double, matrix->n_features), total = 0, sum = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample sample = matrix->samples[j];
        double weight = sample_weight(matrix, j), mass = sample_mass(&sample, unit);

        for (int32_t i = 0; i < sample.count; i++) {
            double value = sample_value(&sample, i) / unit;

            totals[sample_feature(&sample, i)] += weight * value;
            sum += value > 0 ? weight * value * log(value / mass) : 0;
        }
        total += weight * mass;
        runtime->poll(runtime);
    }
    for (int32_t i = 0; i < matrix->n_features; i++)
        sum -= totals[i] > 0 ? totals[i] * log(totals[i] / total) : 0;
    RELEASE(runtime, totals);
    return total > 0 ? sum / total : DIVERGENCE_OF_TEXTS;
}

/* Samples that are all alike, such as images, need a steeper slope and less smoothing. */
Mixture mixture_suited_to(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary)
{
    double divergence = summary->norm > 0 ? fmax(LEAST_DIVERGENCE,
                                                 mean_divergence(runtime, matrix, summary->largest))
                                          : DIVERGENCE_OF_TEXTS;

    return (Mixture){.slope = SLOPE_OF_TEXTS * fmax(1, DIVERGENCE_OF_TEXTS / divergence),
                     .smoothing = SMOOTHING * pow(1 - exp(-divergence), 2),
                     .n_embedded = matrix->n_tail};
}

static void drop_negligible_counts(Runtime *runtime, const Factor *sums, double smoothing)
{
    double totals[MAX_RANK], roots = 0, mean = 0;

    factor_sums(runtime, sums, NULL, totals);
    for (int c = 0; c < sums->rank; c++)
        mean += totals[c] / sums->rank;
    for (int round = 0; round < 2; round++) {
        for (int32_t i = 0; i < sums->count; i++) {
            double *row = factor_row(sums, i), total = 0;

            for (int c = 0; c < sums->rank; c++)
                total += row[c];
            if (round == 0) {
                roots += sqrt(total);
                continue;
            }

            /* A small component's counts are all small, and a rare feature must keep some. */
            double least = fmin(NEGLIGIBLE_COUNT * smoothing * sqrt(total) / roots,
                                NEGLIGIBLE_COUNT * total / mean / sums->rank);

            for (int c = 0; c < sums->rank; c++)
                row[c] = row[c] >= least * (totals[c] < mean ? totals[c] : mean) ? row[c] : 0;
        }
        runtime->poll(runtime);
    }
}

Basis means_of_sums(Runtime *runtime, Factor sums, const double *sizes, double unit,
                    const Mixture *like, const Steering *steering)
{
    Factor words = word_rows(sums, like->n_embedded);
    double multipliers[MAX_RANK];

    for (int c = 0; c < sums.rank; c++)
        multipliers[c] = sizes[c] > 1e-30 ? 1 / sizes[c] : 0;
    drop_negligible_counts(runtime, &words, like->smoothing);
    factor_scale(runtime, &sums, multipliers);
    for (int c = 0; c < sums.rank; c++)
        multipliers[c] = unit;
    factor_scale(runtime, &sums, multipliers);

    Basis basis = basis_from_weights(runtime, sums);

    basis_round(runtime, &basis);
    steering_restore(runtime, steering, &basis);

    return basis;
}
