/* The steps of every whole fit, over a back end that holds the samples or one that scans them. */
#pragma once

#include "train/arguments.h"
#include "train/training.h"

/* The first step alone: it settles the features, their weights, the options and the rank. */
void training_prepare(Training *training);

/* All steps. Returns a model that has passed every check of a stored one. */
Model train(Training *training);

/* From a prepared source to the value. The lineage may be NULL. */
Datum fit_source(const Source *source, const FitPlan *plan, const Lineage *lineage);
