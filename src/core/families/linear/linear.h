/* A linear classifier: one component for each label, whose score is that label's margin. */
#pragma once

#include "core/families/linear/history.h"
#include "core/fit/family.h"

extern const Family linear_family;

/* The state, which turns products into margins, and those into probabilities. */
typedef struct Linear {
    bool has_sets;        /* each margin has a sigmoid of its own, in the place of one softmax */
    double slope, offset; /* turn a margin into log-odds */
    double *intercepts;   /* by component */

    /* Models of release 0.2.0 have 0 and NULL here. */
    double usual_evidence; /* a sample with less gets lower shares */
    History *history;      /* only updates need it */
} Linear;

/* Margins that are all zero stand for a sample with no known feature, which gets none. */
void linear_probabilities(const Linear *linear, const double *margins, int rank,
                          double *probabilities);

/* How much speaks for any label at all: from 0 to 2, by the best margin and the known words. */
double linear_evidence(const double *margins, int rank, double unknown);

/* What the probabilities are multiplied by, so that the best is no more than the evidence warrants.
 */
double linear_familiarity(const Linear *linear, const double *margins, int rank, double unknown);

/* The entries of the table, which family.h describes. Component c is label c. */
Fit linear_fit(Runtime *runtime, const Fitting *fitting);
Fit linear_fit_by_scan(Runtime *runtime, Stream *stream, const Fitting *fitting);
Fit linear_update(Runtime *runtime, const Updating *updating);
void linear_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Scores *scores,
                const Summing *summing);

/* Takes over weights and intercepts for scaled samples, and makes them those of a model. */
Learned linear_of_scaled(Runtime *runtime, Factor weights, Linear *linear, Precision precision);
