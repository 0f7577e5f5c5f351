/* Classifies each fold of a labelled source by a model of the other folds. */
#pragma once

#include "score/voters.h"
#include "train/folds.h"
#include "train/training.h"

typedef struct Validation {
    Job *job;
    Options options;
    int rank;
    Dataset dataset;
    int32 n_folds;
    int32 *folds;
} Validation;

/* One way to vote, and what it gave for each sample that is in a fold. */
typedef struct Trial {
    int32 neighbors;
    Metric metric;
    Vote *winners;
} Trial;

/* Reads the source and deals its folds. The trials are only checked, and may be none. */
Validation begin_validation(const Source *source, const FitArguments *arguments, int32 n_folds,
                            const Trial *trials, int n_trials);

void run_trials(const Validation *validation, Trial *trials, int n_trials);
