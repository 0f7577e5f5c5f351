/* The options seed_words and fixed, in terms of a fit's features and of an earlier model. */
#pragma once

#include "core/linalg/matching.h"
#include "core/solve/steering.h"
#include "host/job.h"
#include "input/dataset.h"
#include "train/lineage.h"
#include "train/options/options.h"

typedef struct Guidance {
    Steering steering;
    int *origins; /* by steered component: the earlier one that it continues, or UNMATCHED */
} Guidance;

/* Refuses the option fixed unless there is an earlier model, and both have those components. */
void require_fixed_components(const Options *options, const Lineage *lineage);

/* Returns each feature's Standing, or NULL. It gives the dataset the fixed components' features. */
uint8 *find_steered_features(Runtime *runtime, const Options *options, const Lineage *lineage,
                             Dataset *dataset);

/* Also marks the model's fixed and seeded components. The lineage may be NULL. */
Guidance guide_fit(Job *job, const Options *options, const Lineage *lineage, Model *model);

/* The features of each component's seed words. */
Seeds *find_seeds(Job *job, const Model *model);

/* How many dropped components a fit takes over from the earlier model. */
int count_dropped(const Options *options, const Lineage *lineage);
