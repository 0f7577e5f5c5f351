/* What the SQL functions share: their frame, their arguments and their results. */
#pragma once

#include "funcapi.h"
#include "utils/array.h"
#include "utils/jsonb.h"

#include "score/samples.h"
#include "train/arguments.h"
#include "util/cells.h"

/* Only these are exported, so that no other name can clash with the server's. */
#define SQL_ENTRY_POINT(name)                                                                      \
    PG_FUNCTION_INFO_V1(name);                                                                     \
    PGDLLEXPORT Datum name(PG_FUNCTION_ARGS)

/* Runs the body with a job, and pops the snapshot that its source may have needed. */
Datum run_call(Datum (*body)(Job *job, FunctionCallInfo fcinfo), FunctionCallInfo fcinfo);

/* Defines an SQL function whose body has job and fcinfo. The job ends with the call. */
#define SQL_FUNCTION(name)                                                                         \
    static Datum name##_body(Job *job, FunctionCallInfo fcinfo);                                   \
    SQL_ENTRY_POINT(name)                                                                          \
    {                                                                                              \
        return run_call(name##_body, fcinfo);                                                      \
    }                                                                                              \
    static Datum name##_body(Job *job, FunctionCallInfo fcinfo)

/* Lets a call site that sees the same stored value on every row skip the fetch of its header. */
typedef struct LastStored {
    Oid toast_table, toast_value;
    ModelHeader header;
} LastStored;

#define MAX_MODEL_ARGUMENTS 2

/* What one place in a query remembers between its calls. */
typedef struct CallSite {
    LastStored last_stored[MAX_MODEL_ARGUMENTS];
    bool kept_model;
} CallSite;

CallSite *call_site(FunctionCallInfo fcinfo);

/* These return NULL for an SQL NULL. */
char *text_argument(FunctionCallInfo fcinfo, int argument);
Jsonb *jsonb_argument(FunctionCallInfo fcinfo, int argument);

/* These refuse an SQL NULL. A count may not be below its minimum. */
void refuse_null(const char *name);
Datum required_argument(FunctionCallInfo fcinfo, int argument, const char *name);
char *required_text(FunctionCallInfo fcinfo, int argument, const char *name);
int32 count_argument(FunctionCallInfo fcinfo, int argument, const char *name, int32 minimum);

/* Takes the arguments rank, method and options, from the first on. */
FitArguments fit_arguments(FunctionCallInfo fcinfo, int first);
Source *source_argument(Job *job, FunctionCallInfo fcinfo, int argument);
OpenModel *model_argument(Job *job, FunctionCallInfo fcinfo, int argument, Sections wanted);

/* A sample is of type anycompatible, and follows the model. Its scores are one row. */
Matrix sample_argument(OpenModel *open, FunctionCallInfo fcinfo);
Scores score_argument(OpenModel *open, FunctionCallInfo fcinfo);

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
