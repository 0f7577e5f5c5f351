/* Keeps a fit's arguments in step with edits to the components that they describe. */
#pragma once

#include "score/open_model.h"
#include "train/arguments.h"

/*
 * Changes the rank, seed_words and fixed as far as the two models differ in them. What the
 * arguments ask for beyond the first model stays, under the second one's numbers and names.
 */
void follow_components(OpenModel *from, OpenModel *to, FitArguments *arguments);
