/* Results whose first column is an id, in whichever type the function declares it. */
#pragma once

#include "api/call.h"

typedef struct IdRows {
    Rows rows;
    bool is_text;
    FmgrInfo input;
    Oid input_parameter;
    int settings_level;
} IdRows;

IdRows id_rows_begin(Job *job, FunctionCallInfo fcinfo);
NullableDatum id_cell(IdRows *out, const char *utf8_id);
Datum id_rows_end(const IdRows *out);
