/* A linear classifier: one component for each label, whose score is that label's margin. */
#pragma once

#include "core/fit/fit.h"

extern const Family linear_family;

/* The state, which turns products into margins, and those into probabilities. */
typedef struct Linear {
    bool has_sets;        /* each margin has a sigmoid of its own, in the place of one softmax */
    double slope, offset; /* turn a margin into log-odds */
    double *intercepts;   /* by component */
} Linear;

/* Margins that are all zero stand for a sample with no known feature, which gets none. */
void linear_probabilities(const Linear *linear, const double *margins, int rank,
                          double *probabilities);

/* Calibrates on held-out samples, and then learns from all. Component c is label c. */
Fit linear_fit(Runtime *runtime, const Fitting *fitting);
