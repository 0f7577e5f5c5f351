/* The labelled samples that a model keeps as neighbours. */
#pragma once

#include "input/dataset.h"

/* Lists every labelled sample as an example, if the model is to keep any. */
Labels outline_labels(Runtime *runtime, const Dataset *dataset, bool keeps_examples);

/* Scores the examples as a new sample would be, so that each is at distance 0 from itself. */
void score_examples(Runtime *runtime, const Dataset *dataset, const Basis *basis, Model *model);
