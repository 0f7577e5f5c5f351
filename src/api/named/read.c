/* load, and the rows of the view nnmf.models. */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/sinval.h"
#include "utils/datum.h"
#include "utils/snapmgr.h"

#include "api/call.h"
#include "catalog/versions.h"
#include "model/format.h"

/* All that the result of load depends on. Whole words, so that there is no padding to compare. */
typedef struct LoadKey {
    uint64 table, version, role;
    uint64 catalog_changes; /* grants among them */
    uint64 subtransaction, command;
    uint64 oldest_running, next_transaction, n_running; /* with these, a snapshot is the same */
} LoadKey;

/* What a call site last loaded. */
typedef struct LastLoad {
    LoadKey key;
    Datum model;
} LastLoad;

static LoadKey load_key(FunctionCallInfo fcinfo)
{
    Snapshot snapshot = GetActiveSnapshot();

    return (LoadKey){
        .table = PG_GETARG_OID(0),
        .version = PG_ARGISNULL(1) ? PG_UINT64_MAX : (uint32)PG_GETARG_INT32(1),
        .role = GetUserId(),
        .catalog_changes = SharedInvalidMessageCounter,
        .subtransaction = GetCurrentSubTransactionId(),
        .command = snapshot->curcid,
        .oldest_running = snapshot->xmin,
        .next_transaction = snapshot->xmax,
        .n_running =
            (uint64)snapshot->xcnt + (snapshot->takenDuringRecovery ? snapshot->subxcnt : 0),
    };
}

SQL_ENTRY_POINT(nnmf_load)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    if (!fcinfo->flinfo->fn_extra)
        fcinfo->flinfo->fn_extra =
            MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(LastLoad));

    LastLoad *last = fcinfo->flinfo->fn_extra;
    LoadKey now = load_key(fcinfo);

    if (!last->key.table || memcmp(&now, &last->key, sizeof(now)) != 0) {
        NamedModel named = named_open_to_read(PG_GETARG_OID(0));
        Version version = version_read(&named, fcinfo->args[1]);

        require_version(&named, version, fcinfo->args[1]);

        MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
        Datum model = datumCopy(version.model, false, -1);

        MemoryContextSwitchTo(caller);
        if (last->model)
            pfree(DatumGetPointer(last->model));
        /* A policy can depend on anything, so its answer is never used again. */
        *last = (LastLoad){versions_need_query(&named) ? (LoadKey){0} : now, model};
    }
    return datumCopy(last->model, false, -1);
}

/* The constraint that holds a recipe must be true. */
SQL_ENTRY_POINT(nnmf_settings)
{
    PG_RETURN_BOOL(true);
}

static NullableDatum local_text_cell(const char *string)
{
    return string ? datum_cell(CStringGetTextDatum(string)) : NULL_CELL;
}

SQL_FUNCTION(nnmf_describe)
{
    NamedModel named;

    if (!named_try_open(PG_GETARG_OID(0), AccessShareLock, &named))
        return no_rows(job, fcinfo);

    const Recipe *recipe = &named.recipe;
    /* The view finds the tables by itself, so its reader has not chosen to trust their owners. */
    Version active =
        versions_need_query(&named) ? (Version){0} : version_read(&named, ACTIVE_VERSION);
    Model model = active.exists ? model_of_value(job, active.model, SECTION(SUMMARY)) : (Model){0};
    bool fitted = model.fitted;
    Rows rows = rows_begin(job, fcinfo);

    ADD_ROW(&rows, cell_if(active.exists, int_cell(active.number)),
            cell_if(fitted, text_cell(model.method)), cell_if(active.exists, int_cell(model.rank)),
            cell_if(fitted, bigint_cell(model.fit.n_samples)),
            cell_if(active.exists, bigint_cell(model.n_features)),
            cell_if(active.exists, active.fitted_at), cell_if(active.exists, active.seconds),
            local_text_cell(recipe->source),
            cell_if(recipe->fit.options != NULL, datum_cell(JsonbPGetDatum(recipe->fit.options))),
            int_cell(recipe->keep_versions));
    return rows_end(&rows);
}
