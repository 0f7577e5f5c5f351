/*
 * The aggregate that makes a pass. Its state is a bytea, as Citus needs and postgres_fdw can
 * return. Between rows it is an expanded object, which becomes bytes only when it leaves the
 * aggregate.
 */
#include "postgres.h"

#include "utils/expandeddatum.h"

#include "api/call.h"
#include "api/scan_row.h"
#include "scan/scanner.h"

typedef struct State {
    ExpandedObjectHeader header;
    Job *job;

    /* What has been added since the bytes were last made, in a part of the job. */
    Job *work;
    Scanner *scanner;
    const FmgrInfo *row_call; /* where its rows come from, if they come as one argument */
    Accumulator *accumulator;

    bytea *flat;
    bool flattening; /* still, if that failed half way and the caller caught the error */
} State;

static Job *work_of(State *state)
{
    if (!state->work)
        state->work = job_create_part(state->job);
    return state->work;
}

/*
 * Turns the state into bytes. It frees all else, since the executor may keep a finished state for
 * long.
 */
static Size flat_size(ExpandedObjectHeader *header)
{
    State *state = (State *)header;

    if (state->flattening)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("nnmf scan state is unusable after an earlier error"),
                errhint("Run the aggregate again."));
    if (state->work) {
        state->flattening = true;

        Accumulator *accumulator = state->scanner ? scanner_finish(state->scanner) : NULL;

        if (accumulator && state->accumulator) {
            Summary combined = accumulator_summary(state->accumulator);

            accumulator_add(accumulator, &combined);
        }
        accumulator = accumulator ? accumulator : state->accumulator;
        if (state->flat)
            accumulator = accumulator_add_message(state->work, accumulator, state->flat);
        RELEASE(&state->job->runtime, state->flat);
        state->flat = accumulator_message(&state->job->runtime, accumulator);
        job_delete(state->work);
        *state = (State){state->header, state->job, .flat = state->flat};
    }
    return VARSIZE(state->flat);
}

static void flatten(ExpandedObjectHeader *header, void *result, Size size)
{
    memcpy(result, ((State *)header)->flat, size);
}

static const ExpandedObjectMethods state_methods = {flat_size, flatten};

static void combine(State *state, Datum other)
{
    state->accumulator =
        accumulator_add_message(work_of(state), state->accumulator, DatumGetByteaPP(other));
}

/* Returns the first argument as a state that can be added to. */
static State *state_argument(FunctionCallInfo fcinfo)
{
    MemoryContext aggregate;

    if (!AggCheckCallContext(fcinfo, &aggregate))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("this function is only a part of the aggregate nnmf._scan"),
                errhint("Call nnmf.fit() with the option \"execution\": \"scan\"."));
    if (!PG_ARGISNULL(0) && VARATT_IS_EXTERNAL_EXPANDED_RW(PG_GETARG_POINTER(0)) &&
        DatumGetEOHP(PG_GETARG_DATUM(0))->eoh_methods == &state_methods &&
        !((State *)DatumGetEOHP(PG_GETARG_DATUM(0)))->flattening)
        return (State *)DatumGetEOHP(PG_GETARG_DATUM(0));

    Job *job = job_create(aggregate, 1);

    join_scan_budget(job);

    State *state = ALLOCATE(&job->runtime, State, 1);

    EOH_init_header(&state->header, &state_methods, job->heap.context);
    state->job = job;
    if (!PG_ARGISNULL(0))
        combine(state, PG_GETARG_DATUM(0));
    return state;
}

/* Takes the arguments of a call from the first on: the request, and then the values of a row. */
static Datum add_row(State *state, FmgrInfo *call, const NullableDatum *arguments, int first,
                     int count)
{
    Datum values[FUNC_MAX_ARGS];
    bool nulls[FUNC_MAX_ARGS];
    Oid types[FUNC_MAX_ARGS];
    int n_values = count - first - 1;

    for (int i = 0; i < n_values; i++) {
        values[i] = arguments[first + 1 + i].value;
        nulls[i] = arguments[first + 1 + i].isnull;
        if (!state->scanner)
            types[i] = get_fn_expr_argtype(call, first + 1 + i);
    }
    if (!state->scanner) {
        if (arguments[first].isnull)
            refuse_null("request");
        state->scanner = scanner_create(work_of(state), DatumGetByteaPP(arguments[first].value),
                                        types, n_values);
    }
    scanner_add(state->scanner, values, nulls);
    return EOHPGetRWDatum(&state->header);
}

SQL_ENTRY_POINT(nnmf_scan_add)
{
    return add_row(state_argument(fcinfo), fcinfo->flinfo, fcinfo->args, 1, PG_NARGS());
}

SQL_ENTRY_POINT(nnmf_scan_add_row)
{
    const ScanRow *row = scan_row_argument(fcinfo, 1);
    State *state = state_argument(fcinfo);

    /* Rows from another call could have other types than the scanner was made for. */
    if (state->row_call != row->call && state->scanner)
        (void)flat_size(&state->header);
    state->row_call = row->call;
    return add_row(state, row->call, row->arguments, 0, row->count);
}

SQL_ENTRY_POINT(nnmf_scan_combine)
{
    if (PG_ARGISNULL(0) && PG_ARGISNULL(1))
        PG_RETURN_NULL();

    State *state = state_argument(fcinfo);

    if (!PG_ARGISNULL(1))
        combine(state, PG_GETARG_DATUM(1));
    return EOHPGetRWDatum(&state->header);
}
