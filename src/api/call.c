#include "postgres.h"

#include <math.h>

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "api/call.h"
#include "input/numbers.h"
#include "score/held_model.h"
#include "utils/snapmgr.h"

#define MAX_COLUMNS 32

char *text_argument(FunctionCallInfo fcinfo, int argument)
{
    return PG_ARGISNULL(argument) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(argument));
}

Jsonb *jsonb_argument(FunctionCallInfo fcinfo, int argument)
{
    return PG_ARGISNULL(argument) ? NULL : PG_GETARG_JSONB_P(argument);
}

void refuse_null(const char *name)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s must not be NULL", name),
            errhint("Give the argument a value."));
}

Datum required_argument(FunctionCallInfo fcinfo, int argument, const char *name)
{
    if (PG_ARGISNULL(argument))
        refuse_null(name);
    return PG_GETARG_DATUM(argument);
}

char *required_text(FunctionCallInfo fcinfo, int argument, const char *name)
{
    return TextDatumGetCString(required_argument(fcinfo, argument, name));
}

int32 count_argument(FunctionCallInfo fcinfo, int argument, const char *name, int32 minimum)
{
    int32 count = DatumGetInt32(required_argument(fcinfo, argument, name));

    if (count < minimum)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s must be at least %d, not %d", name, minimum, count),
                errhint("Give a larger number."));
    return count;
}

FitArguments fit_arguments(FunctionCallInfo fcinfo, int first)
{
    return (FitArguments){
        .has_rank = !PG_ARGISNULL(first),
        .rank = PG_ARGISNULL(first) ? 0 : PG_GETARG_INT32(first),
        .method = text_argument(fcinfo, first + 1),
        .options = jsonb_argument(fcinfo, first + 2),
    };
}

Source *source_argument(Job *job, FunctionCallInfo fcinfo, int argument)
{
    Source *source = source_prepare(job, required_text(fcinfo, argument, "source"));

    source_await_tables(source);
    return source;
}

Datum run_call(Datum (*body)(Job *job, FunctionCallInfo fcinfo), FunctionCallInfo fcinfo)
{
    Snapshot snapshot = ActiveSnapshotSet() ? GetActiveSnapshot() : NULL;
    Datum result = job_run(body, fcinfo);

    if (snapshot && GetActiveSnapshot() != snapshot)
        PopActiveSnapshot();
    return result;
}

CallSite *call_site(FunctionCallInfo fcinfo)
{
    if (!fcinfo->flinfo->fn_extra) {
        cache_serve_statement(fcinfo->flinfo->fn_mcxt);
        fcinfo->flinfo->fn_extra =
            MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(CallSite));
    }
    return fcinfo->flinfo->fn_extra;
}

OpenModel *model_argument(Job *job, FunctionCallInfo fcinfo, int argument, Sections wanted)
{
    Datum value = held_model_bytes(PG_GETARG_DATUM(argument));
    CallSite *site = fcinfo->flinfo ? call_site(fcinfo) : NULL;
    struct varatt_external pointer;

    Assert(argument < MAX_MODEL_ARGUMENTS && !PG_ARGISNULL(argument));
    if (!VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)) || !site)
        return model_open(job, value, NULL, wanted);

    LastStored *last = &site->last_stored[argument];

    VARATT_EXTERNAL_GET_POINTER(pointer, DatumGetPointer(value));
    if (last->toast_table != pointer.va_toastrelid || last->toast_value != pointer.va_valueid)
        *last = (LastStored){pointer.va_toastrelid, pointer.va_valueid, model_header(value)};
    return model_open(job, value, &last->header, wanted);
}

Matrix sample_argument(OpenModel *open, FunctionCallInfo fcinfo)
{
    return sample_for_model(open, PG_GETARG_DATUM(1),
                            getBaseType(get_fn_expr_argtype(fcinfo->flinfo, 1)));
}

Scores score_argument(OpenModel *open, FunctionCallInfo fcinfo)
{
    Matrix single = sample_argument(open, fcinfo);

    return model_score(open, &single, false);
}

double *finite_elements(Runtime *runtime, ArrayType *array, const char *name)
{
    int32 count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
    double *values = ALLOCATE(runtime, double, count);

    array_to_doubles(array, values);
    for (int32 i = 0; i < count; i++) {
        if (is_unknown(values[i]))
            ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                    errmsg("array \"%s\" has a NULL %s", name, at_position(i)),
                    errhint("Replace it with a number."));

        if (!(fabs(values[i]) <= MAX_MAGNITUDE))
            ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                    errmsg("array \"%s\" has the value %g %s", name, values[i], at_position(i)),
                    errhint("Values must be finite, and at most %g in magnitude.", MAX_MAGNITUDE));
    }
    return values;
}

Datum doubles_to_array(const double *values, int n_dimensions, const int *lengths)
{
    int count = ArrayGetNItems(n_dimensions, lengths), lower_bounds[MAXDIM] = {1, 1, 1, 1, 1, 1};
    Datum *elements = palloc(sizeof(Datum) * count);

    for (int i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                    errmsg("the result is too large for double precision"),
                    errhint("Bring the input to a scale nearer 1."));
        elements[i] = Float8GetDatum(values[i]);
    }
    return PointerGetDatum(construct_md_array(elements, NULL, n_dimensions,
                                              unconstify(int *, lengths), lower_bounds, FLOAT8OID,
                                              sizeof(float8), FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

Datum strings_to_array(const char *const *utf8_strings, int count)
{
    Datum *elements = palloc(sizeof(Datum) * count);

    for (int i = 0; i < count; i++) {
        elements[i] = utf8_to_text(utf8_strings[i]);
        CHECK_FOR_INTERRUPTS();
    }
    return PointerGetDatum(construct_array(elements, count, TEXTOID, -1, false, TYPALIGN_INT));
}

Rows rows_begin(Job *job, FunctionCallInfo fcinfo)
{
    ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;
    Rows rows = {.caller = CurrentMemoryContext};

    if (!result || !IsA(result, ReturnSetInfo) || !(result->allowedModes & SFRM_Materialize) ||
        get_call_result_type(fcinfo, NULL, &rows.columns) != TYPEFUNC_COMPOSITE ||
        rows.columns->natts > MAX_COLUMNS)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("set-valued function called in context that cannot accept a set"));

    MemoryContextSwitchTo(result->econtext->ecxt_per_query_memory);
    result->returnMode = SFRM_Materialize;
    result->setDesc = CreateTupleDescCopy(rows.columns);
    result->setResult = rows.store =
        tuplestore_begin_heap(result->allowedModes & SFRM_Materialize_Random, false, work_mem);

    rows.row_memory = AllocSetContextCreate(job->heap.context, "nnmf row", ALLOCSET_DEFAULT_SIZES);
    MemoryContextSwitchTo(rows.row_memory);
    return rows;
}

void rows_add(const Rows *rows, const NullableDatum *cells, int count)
{
    Datum values[MAX_COLUMNS];
    bool nulls[MAX_COLUMNS];

    /* Until the extension is updated, the library and the SQL may be of different releases. */
    if (count != rows->columns->natts)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the nnmf library does not match the extension's SQL definitions"),
                errhint("Run ALTER EXTENSION nnmf UPDATE, and reconnect."));
    for (int i = 0; i < count; i++) {
        values[i] = cells[i].value;
        nulls[i] = cells[i].isnull;
    }
    tuplestore_putvalues(rows->store, rows->columns, values, nulls);
    MemoryContextReset(rows->row_memory);
    CHECK_FOR_INTERRUPTS();
}

Datum rows_end(const Rows *rows)
{
    MemoryContextSwitchTo(rows->caller);
    return (Datum)0;
}

Datum no_rows(Job *job, FunctionCallInfo fcinfo)
{
    Rows none = rows_begin(job, fcinfo);

    return rows_end(&none);
}
