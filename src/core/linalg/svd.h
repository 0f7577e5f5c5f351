#pragma once

#include "core/linalg/operand.h"

/*
 * The leading singular triplets, approximately: basis is U and scores is V·Σ, largest first. A
 * component that the data or the precision cannot support is zero. There are more of them than the
 * rank, and those beyond it are less exact.
 */
Factors randomized_svd(Runtime *runtime, const Operand *operand, int rank, Random stream);
int svd_width(int rank);
