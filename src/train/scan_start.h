/* The basis that a scan starts from: a fit in memory of the samples that it has drawn. */
#pragma once

#include "train/training.h"

/* A mixture needs a subsample that is not all zero. */
Basis scan_start(const Training *training, bool as_mixture);
