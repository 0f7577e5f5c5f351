/* How the columns beside a text become features, and how much each counts. */
#pragma once

#include "input/dataset.h"

/* Learns the knots and the centre of blocks that lack them, from tails as they were read. */
void learn_constants(Runtime *runtime, const Dataset *dataset, InputBlocks *input);

/* Writes the names of the tails' features. */
void name_tail_features(Runtime *runtime, const InputBlocks *input, const char **names);

/*
 * Turns tails as they were read into values of their features, and gives every block about unit
 * norm. By feature, blocks has the number of the one that it is a value of, or 0.
 */
void spread_columns(Runtime *runtime, Matrix *matrix, const InputBlocks *input,
                    const uint8 *blocks);

/* Then sets the weights of the blocks that lack one, by how much they tell of the labels or the
 * text. */
void learn_column_weights(Runtime *runtime, const Dataset *dataset, InputBlocks *input,
                          const uint8 *blocks, bool by_labels);

/* Then multiplies each block by its weight. */
void weigh_columns(Runtime *runtime, const Matrix *matrix, const InputBlocks *input,
                   const uint8 *blocks);
