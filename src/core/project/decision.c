#include "core/project/decision.h"

#include <math.h>
#include <string.h>

#include "core/data/exponential.h"

static void softmax(const double *values, double slope, int count, double *probabilities)
{
    double largest = -INFINITY, total = 0;

    for (int c = 0; c < count; c++)
        largest = values[c] > largest ? values[c] : largest;
    for (int c = 0; c < count; c++)
        probabilities[c] = exponential(slope * (values[c] - largest));
    for (int c = 0; c < count; c++)
        total += probabilities[c];
    for (int c = 0; c < count; c++)
        probabilities[c] /= total;
}

void decision_scores(const Decision *decision, const double *scales, const Sample *sample, int rank,
                     double *products)
{
    double mass = 0;

    if (decides_by_margins(decision)) {
        for (int c = 0; c < rank; c++)
            products[c] = sample->count > 0 ? products[c] * scales[c] + decision->intercepts[c] : 0;
        return;
    }
    for (int32_t i = 0; i < sample->count; i++)
        mass += sample_value(sample, i);
    for (int c = 0; c < rank; c++)
        products[c] = mass > 0 ? products[c] / mass + decision->intercepts[c] : 0;
    if (mass > 0)
        softmax(products, decision->slope, rank, products);
}

static double sigmoid(double log_odds)
{
    double odds = exponential(-fabs(log_odds));

    return (log_odds > 0 ? 1 : odds) / (1 + odds);
}

void decision_probabilities(const Decision *decision, const double *scores, int rank,
                            double *probabilities)
{
    bool is_known = false;

    if (decision->kind == DECISION_MIXTURE) {
        memcpy(probabilities, scores, sizeof(double) * rank);
        return;
    }
    for (int c = 0; c < rank; c++)
        is_known |= scores[c] != 0;
    if (is_known && decision->kind == DECISION_ONE_LABEL) {
        softmax(scores, decision->slope, rank, probabilities);
        return;
    }
    for (int c = 0; c < rank; c++)
        probabilities[c] = is_known ? sigmoid(decision->slope * scores[c] + decision->offset) : 0;
}
