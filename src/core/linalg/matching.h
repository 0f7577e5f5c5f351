#pragma once

#include "core/runtime.h"

#define UNMATCHED (-1)

/*
 * The one-to-one matching of rows to columns with the largest total gain. Gains are row-major.
 * Returns each row's column; where there are more rows, some are UNMATCHED.
 */
int32_t *best_matching(Runtime *runtime, const double *gains, int32_t rows, int32_t columns);
