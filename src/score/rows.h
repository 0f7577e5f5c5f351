/* One sample from a table's row or a JSON object, whose columns go by their names. */
#pragma once

#include "score/open_model.h"

/* These return false for a value that can be no such sample. */
bool read_mixed_sample(OpenModel *open, Datum value, Oid type, Dataset *single);
bool read_number_columns(OpenModel *open, Datum value, Oid type, Dataset *single);
