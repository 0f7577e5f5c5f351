/*
 * From values as they were given to valid samples. A fit, a batch and a single row all come through
 * here, so that one sample always gives the same bits.
 */
#pragma once

#include "input/dataset.h"

/*
 * Gives sparse entries their features' numbers, if the dataset has any, and drops those that are
 * NOT_FOUND. Then it sorts them, adds up repeats and drops zeros. Refuses or clips the values that
 * the rules do not allow. Marks the unknown ones. The dataset need have no ids.
 */
void dataset_tidy(Runtime *runtime, Dataset *dataset, const Rules *rules);
