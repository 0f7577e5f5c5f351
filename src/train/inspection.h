/* What a look at the samples decides: the mistakes to refuse, and the defaults that depend on them.
 */
#pragma once

#include "input/dataset.h"
#include "input/layout.h"
#include "train/options/options.h"

/* Refuses columns that have been taken for what they are not. */
void refuse_misread_columns(const Layout *layout, const Options *options, const Dataset *dataset);

/* Whether the weighting is left to the data. */
bool weighting_is_open(const Layout *layout, const Options *options);

/* For such a fit, the weighting that keeps a few columns or entries from drowning the rest. */
Weighting weighting_needed(Runtime *runtime, const Matrix *matrix);

/* Sets the weighting. A choice that is new, and is not the usual one, gets a notice. */
void choose_weighting(Options *options, Weighting weighting, bool is_new);

/* Sets l2_scores for a fit of this rank, if entries are absent and it is not given. */
void choose_l2_scores(Options *options, const Matrix *matrix, int rank);
