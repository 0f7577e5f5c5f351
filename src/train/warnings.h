/* Warnings about fits that succeed, but whose result would mislead. */
#pragma once

#include "train/training.h"

void warn_of_iteration_limit(const Options *options);

void warn_of_fit(const Training *training, const Fit *fit);
void tell_of_examples_left_out(const Training *training, const Model *model);

/* For dense data whose weighting is not left to the data, such as arrays. */
void warn_of_drowning(const Training *training);
