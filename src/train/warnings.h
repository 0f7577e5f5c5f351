/* Warnings about fits that succeed, but whose result would mislead. */
#pragma once

#include "train/training.h"

void warn_of_iteration_limit(const Options *options);

void warn_of_fit(const Training *training, const Fit *fit);
void tell_of_examples_left_out(const Training *training, const Model *model);

/* The norm of each feature of unweighted samples, or NULL. */
double *feature_norms(const Training *training);
