/*
 * Some bases are not projected on. A sample's products with them, plus intercepts, are its margins,
 * and those decide with what probability it belongs to each component.
 */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"

/* Models store these numbers. */
typedef enum DecisionKind {
    DECISION_NONE,
    DECISION_ONE_LABEL, /* the scores are the margins, and the probabilities their softmax */
    DECISION_LABEL_SET, /* the same, but each margin has a sigmoid of its own */
    DECISION_MIXTURE,   /* the scores are the probabilities; see likelihood.h */
    N_DECISION_KINDS
} DecisionKind;

typedef struct Decision {
    int32_t kind;
    double slope, offset; /* turn a margin into log-odds */
    double *intercepts;   /* by component */

    /* Only for a mixture. */

    double smoothing; /* the mass that is added to the components, over their own */
    double padding;   /* what that adds to a feature, over the root of the feature's total */
} Decision;

static inline bool decides_by_margins(const Decision *decision)
{
    return decision->kind == DECISION_ONE_LABEL || decision->kind == DECISION_LABEL_SET;
}

/* Turns a sample's products with a basis's values into its scores, in place. For tasks. */
void decision_scores(const Decision *decision, const double *scales, const Sample *sample, int rank,
                     double *products);

/* Scores that are all zero stand for a sample with no known feature, which gets none. */
void decision_probabilities(const Decision *decision, const double *scores, int rank,
                            double *probabilities);
