/* From a classifier's margins to each label's probability. */
#include "core/families/linear/linear.h"

#include "core/data/exponential.h"

/* A sample keeps its best label, however little speaks for it. */
#define LEAST_SHARE 0.001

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

double linear_evidence(const double *margins, int rank, double unknown)
{
    double best = -1;

    for (int c = 0; c < rank; c++)
        best = margins[c] > best ? margins[c] : best;
    return (1 + fmin(1, best)) * (1 - unknown);
}

double linear_familiarity(const Linear *linear, const double *margins, int rank, double unknown)
{
    double evidence = linear_evidence(margins, rank, unknown), probabilities[MAX_RANK], best = 0;

    if (evidence >= linear->usual_evidence)
        return 1;

    double part = evidence / linear->usual_evidence,
           most = fmax(LEAST_SHARE, part * part * (3 - 2 * part));

    linear_probabilities(linear, margins, rank, probabilities);
    for (int c = 0; c < rank; c++)
        best = probabilities[c] > best ? probabilities[c] : best;
    return best > most ? most / best : 1;
}
