/* From a classifier's margins to each label's probability. */
#include "core/families/linear/linear.h"

#include "core/data/exponential.h"

static double sigmoid(double log_odds)
{
    double odds = exponential(-fabs(log_odds));

    return (log_odds > 0 ? 1 : odds) / (1 + odds);
}

void linear_probabilities(const Linear *linear, const double *margins, int rank,
                          double *probabilities)
{
    bool is_known = false;

    for (int c = 0; c < rank; c++)
        is_known |= margins[c] != 0;
    if (is_known && !linear->has_sets) {
        softmax(margins, linear->slope, rank, probabilities);
        return;
    }
    for (int c = 0; c < rank; c++)
        probabilities[c] = is_known ? sigmoid(linear->slope * margins[c] + linear->offset) : 0;
}
