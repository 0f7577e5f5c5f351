/* A model that has also learned some new rows, without a look at the old ones. */
#pragma once

#include "input/source.h"
#include "score/open_model.h"

/* The options may be NULL. If the source has no rows, it says so and returns 0. */
Datum update_from_source(OpenModel *open, Source *source, Jsonb *options);
