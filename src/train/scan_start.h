/* The basis that a scan starts from: a fit in memory of the samples that it has drawn. */
#pragma once

#include "train/training.h"

Basis scan_start(const Training *training);
