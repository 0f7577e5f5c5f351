#pragma once

#include "core/linalg/operand.h"

/*
 * The leading singular triplets, approximately: basis is U and scores is V·Σ, largest first. A
 * component that the data or the precision cannot support is zero.
 */
Factors randomized_svd(Runtime *runtime, const Operand *operand, int rank, Random stream);
