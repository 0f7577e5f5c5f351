/* The samples that a model keeps as neighbours. */
#pragma once

#include "input/dataset.h"

/* Lists every labelled sample as an example, or all if there are no labels, if any are to be kept.
 */
Labels outline_labels(Runtime *runtime, const Dataset *dataset, bool keeps_examples,
                      bool keeps_ids);

/* Scores the examples as a new sample would be, so that each is at distance 0 from itself. It takes
 * over the scores of all samples, if they are known. */
void score_examples(Runtime *runtime, const Dataset *dataset, const Learned *learned, Factor known,
                    Model *model);

/* Adds an update's samples to the model's examples. Where ids are kept, one replaces its namesake.
 */
void add_examples(Runtime *runtime, const Dataset *dataset, const Learned *learned, double decay,
                  Model *model);

/*
 * Puts the examples' scores in terms of the components after an edit. Those that are among the
 * rows, which may be NULL, are scored anew. Any other whose component was split or dropped makes
 * them stale.
 */
void pass_on_examples(Runtime *runtime, const Factor *heirs, const Dataset *rows,
                      const Factor *scores_before, const Learned *edited, Model *model);
