/* What a step of a factorization needs of the samples. Scores count as strengths here. */
#include "core/families/factors/factors.h"

#include "core/solve/ncw.h"

void factors_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Scores *scored,
                 const Summing *summing)
{
    int rank = sums->gram.rank;
    double scores[MAX_RANK] = {0};
    Entry positive[MAX_RANK];

    assert(scored->errors && scored->objectives);
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];
        double divisor = summing->totals ? ncw_divisor(sample, summing->totals) : summing->unit;
        double norm = scored->norms[j], error = scored->errors[j] / summing->unit;
        double weight = sample_weight(matrix, j), size = norm / divisor;

        scores_strengths(scored, j, scores);
        for (int c = 0; c < rank; c++) {
            sums->strengths[c] += weight * (scores[c] / summing->unit);
            scores[c] /= divisor;
        }
        sums_add_products(runtime, sums, sample, divisor / weight, scores);
        int32_t n_positive = 0;

        for (int c = 0; c < rank; c++) {
            positive[n_positive] = (Entry){c, weight * scores[c]};
            n_positive += scores[c] > 0;
        }
        add_multiples(runtime, &sums->gram, positive, n_positive, 1, scores);
        add_multiple(sums->usage, weight * size, scores, rank);
        sums->size += weight * size * size;
        sums->objective += weight * scored->objectives[j] * size * size;
        sums->squared_norm += weight * (norm / summing->unit) * (norm / summing->unit);
        sums->squared_error += weight * error * error;
        runtime->poll(runtime);
    }
}
