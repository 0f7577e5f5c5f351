/* Which features of sparse data a fit keeps. */
#pragma once

#include "input/weighting.h"

/* Compacts the names and the counts, and says in the weights what became of each feature. */
void dataset_prune(Job *job, Dataset *dataset, const Rules *rules, Pruning pruning, double *counts,
                   Weights *weights);
