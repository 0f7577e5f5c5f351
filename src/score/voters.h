/* Who votes on a sample's label: a model's stored samples, or with 0 neighbors its components. */
#pragma once

#include "core/fit/voting.h"
#include "score/open_model.h"

void check_neighbors(int64 neighbors, const MethodSpec *method);
void check_neighbors_of_sets(int64 neighbors);
void require_examples(const Model *model);

Voters model_voters(OpenModel *open, int32 neighbors, Metric metric);

/* For a model without labels: its components vote, each for its own title. */
Voters voters_for_titles(OpenModel *open);
