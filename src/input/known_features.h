/* The one path from samples as they were read to the features of a model or of a scan. */
#pragma once

#include "input/weighting.h"

typedef struct KnownFeatures {
    int32 count;
    const char **names; /* NULL if features are positions */
    NameIndex index;    /* unused for dense samples */
    Weights weights;
} KnownFeatures;

KnownFeatures known_features_create(Runtime *runtime, const Rules *rules, const char **names,
                                    int32 count, double *idf);

/* Gives a dataset the known features by name and drops all others, then tidies and weights it. */
void dataset_conform(Runtime *runtime, Dataset *dataset, const KnownFeatures *known,
                     const Rules *rules);
