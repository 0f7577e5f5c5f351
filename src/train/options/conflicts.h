/* Options that are each valid, but not together, or not for this method or data. */
#pragma once

#include "train/options/options.h"

void options_check_given(const Options *options);
void options_check_combination(const Options *options);

/* The functions that must hold the samples refuse a scan. */
void require_memory_execution(const Options *options, const char *function);
