/* Classifies each fold of a labelled source by a model of the other folds. */
#pragma once

#include "score/voters.h"
#include "train/folds.h"
#include "train/pipeline.h"

typedef struct Validation {
    const Source *source;
    FitPlan plan;
    Dataset dataset;
    int32 n_folds;
    int32 *folds;
} Validation;

/* One way to vote, and what it gave for each sample that is in a fold. */
typedef struct Trial {
    int32 neighbors;
    Metric metric;
    Prediction *predictions;
} Trial;

/* Checks the arguments, and does not read the source yet. */
Validation begin_validation(const Source *source, const FitArguments *arguments, int32 n_folds);

/* Reads the source, deals its folds, and fills in the predictions. */

void run_trials(Validation *validation, Trial *trials, int n_trials);
