/* Dividing a tidy dataset for cross-validation. */
#pragma once

#include "input/dataset.h"

#define NO_FOLD (-1)

/* Each sample's fold. Labels are spread evenly, equal samples share one, and unlabelled samples are
 * in none. */
int32 *assign_folds(Runtime *runtime, const Dataset *dataset, int32 n_folds, int64 seed);

/* A copy, which may be pruned and weighted, of the samples in the fold or of those outside it. */
Dataset dataset_part(Runtime *runtime, const Dataset *dataset, const int32 *folds, int32 fold,
                     bool inside);
