/* In how many samples a model has seen each feature. */
#pragma once

#include "score/open_model.h"

typedef struct SampleCounts {
    const double *counts; /* by feature; NULL if the model cannot tell */
    double total;
} SampleCounts;

/* A model of format 1 stores no counts, but its idf may tell them. */
SampleCounts model_sample_counts(OpenModel *open);
