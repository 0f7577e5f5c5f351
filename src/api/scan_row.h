/*
 * The request and a row's values as one argument, for the aggregate that Citus runs. It only points
 * to them, so it must go straight to that aggregate.
 */
#pragma once

#include "fmgr.h"
#include "utils/expandeddatum.h"

typedef struct ScanRow {
    ExpandedObjectHeader header;
    FmgrInfo *call; /* knows the types */
    int count;
    NullableDatum arguments[]; /* the request first */
} ScanRow;

const ScanRow *scan_row_argument(FunctionCallInfo fcinfo, int argument);
