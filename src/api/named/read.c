/* load, and the rows of the view nnmf.models. */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/sinval.h"
#include "utils/datum.h"
#include "utils/snapmgr.h"

#include "api/call.h"
#include "api/workarounds/workarounds.h"
#include "catalog/versions.h"
#include "model/format.h"
#include "score/held_model.h"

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
    ModelHeader header;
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

/* Reads the version from its table, and remembers it for the call site's next row. */
static void load_anew(FunctionCallInfo fcinfo, LastLoad *last, LoadKey now)
{
    NamedModel named = named_open_to_read(PG_GETARG_OID(0));
    Version version = version_read(&named, fcinfo->args[1]);

    last->key = (LoadKey){0};
    require_version(&named, version, fcinfo->args[1]);
    if (!last->model || !datumIsEqual(last->model, version.model, false, -1)) {
        ModelHeader header = model_header(version.model);
        MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
        Datum model = datumCopy(version.model, false, -1);

        MemoryContextSwitchTo(caller);
        if (last->model)
            pfree(DatumGetPointer(last->model));
        *last = (LastLoad){.model = model, .header = header};
    }
    if (version.active)
        cache_note_active(named.table, last->header.digest);

    /* A policy can depend on anything, so its answer is never used again. */
    if (!versions_need_query(&named))
        last->key = now;
}

SQL_ENTRY_POINT(nnmf_load)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    if (!fcinfo->flinfo->fn_extra) {
        cache_serve_statement(fcinfo->flinfo->fn_mcxt);
        fcinfo->flinfo->fn_extra =
            MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(LastLoad));
    }

    LastLoad *last = fcinfo->flinfo->fn_extra;
    LoadKey now = load_key(fcinfo);

    if (!last->key.table || memcmp(&now, &last->key, sizeof(now)) != 0)
        load_anew(fcinfo, last, now);
    if (load_must_hold(fcinfo) && VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(last->model)))
        return hold_model(last->model, &last->header);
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

/* The view lists every role's tables, so no table may make it wait or fail. */
SQL_FUNCTION(nnmf_describe)
{
    Oid table = PG_GETARG_OID(0);
    bool is_locked = ConditionalLockRelationOid(table, AccessShareLock);
    NamedModel named = {0};

    if (is_locked && !named_try_open(table, AccessShareLock, &named))
        return no_rows(job, fcinfo);
    job->heap.limit = SIZE_MAX;

    const Recipe *recipe = &named.recipe;
    /* The view finds the tables by itself, so its reader has not chosen to trust their owners. */
    Version active = !is_locked || versions_need_query(&named)
                         ? (Version){0}
                         : version_read(&named, ACTIVE_VERSION);
    Model model = active.exists ? model_of_value(job, active.model, SECTION(SUMMARY)) : (Model){0};
    bool fitted = model.fitted;
    Rows rows = rows_begin(job, fcinfo);

    ADD_ROW(&rows, cell_if(active.exists, int_cell(active.number)),
            local_text_cell(fitted ? model.method->name : NULL),
            cell_if(active.exists, int_cell(shown_rank(&model))),
            cell_if(fitted, bigint_cell(model.fit.n_samples)),
            cell_if(active.exists, bigint_cell(model.n_features)),
            cell_if(active.exists, active.fitted_at), cell_if(active.exists, active.seconds),
            local_text_cell(recipe->source),
            cell_if(recipe->fit.options != NULL, datum_cell(JsonbPGetDatum(recipe->fit.options))),
            cell_if(is_locked, int_cell(recipe->keep_versions)));

    /* It has been locked twice, and looking at a model is no reason to hold up its drop. */
    for (int i = 0; is_locked && i < 2; i++)
        UnlockRelationOid(table, AccessShareLock);
    return rows_end(&rows);
}
