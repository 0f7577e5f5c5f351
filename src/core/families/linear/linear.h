/* A whole fit of the method linear: calibrate on held-out samples, and then learn from all. */
#pragma once

#include "core/data/labels.h"
#include "core/fit/fit.h"

typedef struct ClassifierSettings {
    uint64_t seed;
    double regularization, tolerance;
    int max_iterations;
    bool balances; /* gives every label the same total weight */
    bool rescales; /* the features come in units of their own */
} ClassifierSettings;

/* Component c is label c. */
Fit fit_classifier(Runtime *runtime, const Matrix *matrix, const Targets *targets,
                   const ClassifierSettings *settings);
