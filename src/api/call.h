/* What the SQL functions share: their frame, their arguments and their results. */
#ifndef NNMF_CALL_H
#define NNMF_CALL_H

#include "funcapi.h"
#include "utils/array.h"
#include "utils/jsonb.h"

#include "host/job.h"
#include "util/utf8.h"

/* Only these are exported, so that no other name can clash with the server's. */
#define SQL_ENTRY_POINT(name)                                                                      \
    PG_FUNCTION_INFO_V1(name);                                                                     \
    PGDLLEXPORT Datum name(PG_FUNCTION_ARGS)

/* Defines an SQL function whose body has job and fcinfo. The job ends with the call. */
#define SQL_FUNCTION(name)                                                                         \
    static Datum name##_body(Job *job, FunctionCallInfo fcinfo);                                   \
    SQL_ENTRY_POINT(name)                                                                          \
    {                                                                                              \
        return job_run(name##_body, fcinfo);                                                       \
    }                                                                                              \
    static Datum name##_body(Job *job, FunctionCallInfo fcinfo)

/* NULL for an SQL NULL. */
char *text_argument(FunctionCallInfo fcinfo, int argument);
Jsonb *jsonb_argument(FunctionCallInfo fcinfo, int argument);

/* These refuse an SQL NULL. A count may not be below its minimum. */
Datum required_argument(FunctionCallInfo fcinfo, int argument, const char *name);
char *required_text(FunctionCallInfo fcinfo, int argument, const char *name);
int32 count_argument(FunctionCallInfo fcinfo, int argument, const char *name, int32 minimum);

/* The elements of a float8[], which must all be finite. */
double *finite_elements(Runtime *runtime, ArrayType *array, const char *name);

Datum doubles_to_array(const double *values, int n_dimensions, const int *lengths);
Datum strings_to_array(const char *const *utf8_strings, int count);

/* The result of a set-returning function. */
typedef struct Rows {
    Tuplestorestate *store;
    TupleDesc columns;
    MemoryContext caller, row_memory;
} Rows;

/* From here to rows_end, what is palloc'd lasts only until the next row has been added. */
Rows rows_begin(Job *job, FunctionCallInfo fcinfo);
void rows_add(const Rows *rows, const NullableDatum *cells, int count);
Datum rows_end(const Rows *rows);
Datum no_rows(Job *job, FunctionCallInfo fcinfo);

#define ADD_ROW(rows, ...)                                                                         \
    do {                                                                                           \
        const NullableDatum cells[] = {__VA_ARGS__};                                               \
        rows_add(rows, cells, lengthof(cells));                                                    \
    } while (0)

static inline NullableDatum datum_cell(Datum value)
{
    return (NullableDatum){.value = value};
}

static inline NullableDatum cell_if(bool known, NullableDatum cell)
{
    return (NullableDatum){.value = cell.value, .isnull = cell.isnull || !known};
}

#define NULL_CELL ((NullableDatum){.isnull = true})
#define int_cell(value) datum_cell(Int32GetDatum(value))
#define bigint_cell(value) datum_cell(Int64GetDatum(value))
#define float_cell(value) datum_cell(Float8GetDatum(value))
#define bool_cell(value) datum_cell(BoolGetDatum(value))

static inline NullableDatum text_cell(const char *utf8)
{
    return utf8 ? datum_cell(utf8_to_text(utf8)) : NULL_CELL;
}

#endif
