/* The one place where a fit, an update or an edit becomes a model. */
#pragma once

#include "input/weighting.h"

/*
 * Packs what has been learned into the model and releases its weights. Then it checks the model as
 * a restore would. If only names have changed, nothing is learned, and that is NULL.
 */
void finish_model(Runtime *runtime, Model *model, Learned *learned);

/* The same, and returns the model's value. */
Datum finish_value(Runtime *runtime, Model *model, Learned *learned);

/* Gives the components these shares, which must be finite. */
void set_shares(Model *model, const double *shares);

/* Gives the model the features of a dataset that has been weighed. */
void set_features(Model *model, const Dataset *dataset, const Weights *weights);
