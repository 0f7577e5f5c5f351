#include "postgres.h"

#include "api/scan_row.h"

#include "api/call.h"

static void refuse_other_use(void)
{
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("nnmf._scan_row() must go straight to the aggregate nnmf._scan_rows()"),
            errhint("Call nnmf.fit() with the option \"execution\": \"scan\". If you did, give it "
                    "a source that Citus can send to its workers."));
}

static Size flat_size(ExpandedObjectHeader *header)
{
    refuse_other_use();
    return 0;
}

static const ExpandedObjectMethods row_methods = {flat_size};

SQL_ENTRY_POINT(nnmf_scan_row)
{
    ScanRow *row = palloc(sizeof(ScanRow) + sizeof(NullableDatum) * PG_NARGS());

    EOH_init_header(&row->header, &row_methods, CurrentMemoryContext);
    row->call = fcinfo->flinfo;
    row->count = PG_NARGS();
    memcpy(row->arguments, fcinfo->args, sizeof(NullableDatum) * PG_NARGS());
    return EOHPGetRODatum(&row->header);
}

const ScanRow *scan_row_argument(FunctionCallInfo fcinfo, int argument)
{
    if (PG_ARGISNULL(argument) || !VARATT_IS_EXTERNAL_EXPANDED(PG_GETARG_POINTER(argument)) ||
        DatumGetEOHP(PG_GETARG_DATUM(argument))->eoh_methods != &row_methods)
        refuse_other_use();
    return (ScanRow *)DatumGetEOHP(PG_GETARG_DATUM(argument));
}
