/* Non-negative factors to start a method from, in the operand's precision and scale. */
#pragma once

#include "core/linalg/operand.h"

typedef enum Start { START_NNDSVD, START_RANDOM } Start;

Factors start_random(Runtime *runtime, const Operand *operand, int rank, Random stream);

/* With fill_zeros, every value is positive, as multiplicative updates need. If svd is
 * given, it gets the singular vectors, with those that were oversampled. */
Factors start_nndsvd(Runtime *runtime, const Operand *operand, int rank, Random stream,
                     bool fill_zeros, Factors *svd);
