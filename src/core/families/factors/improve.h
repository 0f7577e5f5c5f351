/* A step for W from sums over the samples, by sweeps as in hals. */
#pragma once

#include "core/fit/sums.h"

/* The basis has unit components, and frozen may be NULL. Overwrites the products in the sums. */
Factor improve_basis(Runtime *runtime, const Factor *basis, const Sums *sums,
                     const Objective *objective, const bool *frozen, int sweeps);
