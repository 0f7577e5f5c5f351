/*
 * A stored model is a pointer into its table, which a variable may outlive. A held model is an
 * expanded value that keeps the bytes in the cache instead, and is as cheap to pass on.
 */
#pragma once

#include "model/format.h"

/* The result is in the current memory context. */
Datum hold_model(Datum stored, const ModelHeader *header);

/* The bytes of a held model. Any other value is returned as it is. */
Datum held_model_bytes(Datum value);
