/* How far each column beside a text has to do with the labels, or with the words. */
#pragma once

#include "input/dataset.h"

/*
 * Gives each further block a number from 0, if chance would do as well, to 1. That is 1 where there
 * is nothing to judge by. Blocks is as for spread_columns. Returns whether any sample has a word.
 */
bool find_relevances(Runtime *runtime, const Dataset *dataset, const InputBlocks *input,
                     const uint8 *blocks, bool by_labels, double *relevances);
