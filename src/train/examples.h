/* The samples that a model keeps as neighbours. */
#pragma once

#include "input/dataset.h"

/* Lists every labelled sample as an example, or all if there are no labels, if any are to be kept.
 */
Labels outline_labels(Runtime *runtime, const Dataset *dataset, bool keeps_examples);

/* Scores the examples as a new sample would be, so that each is at distance 0 from itself. */
void score_examples(Runtime *runtime, const Dataset *dataset, const Basis *basis, Model *model);

/* Adds an update's samples to the model's examples. One with the id of an old one replaces it. */
void add_examples(Runtime *runtime, const Dataset *dataset, const Basis *basis, double decay,
                  Model *model);

/* The examples' scores, at their own scale. */
Factor unpack_examples(Runtime *runtime, const Labels *labels);
