/* Themes that have emerged since a model found its rank, for a refit to add as components. */
#pragma once

#include "train/training.h"

/* Returns how many there are. If there are none, the training keeps the counts that it went by, and
 * else it gets the earlier model without them. */
int find_emerged(Training *training);

/* Makes them the last components of the basis that the fit starts from. */
void start_emerged(Training *training);
