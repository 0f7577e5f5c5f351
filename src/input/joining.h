/* Gives a dataset further features, such as those of an earlier model. */
#pragma once

#include "input/dataset.h"

/*
 * Appends the names that a tidy sparse dataset lacks, and returns the number of each. The displays
 * may be NULL. If they are given, they replace the dataset's own.
 */
int32 *dataset_join_features(Runtime *runtime, Dataset *dataset, const char **names,
                             const char **displays, int32 count);

/* Copies the names and spellings of so many features to lists with more room. */
void dataset_make_room(Runtime *runtime, Dataset *dataset, int32 count, int32 room);
