#include "postgres.h"

#include "access/genam.h"
#include "access/parallel.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "tcop/tcopprot.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "catalog/versions.h"
#include "model/format.h"
#include "score/open_model.h"
#include "util/cells.h"

#if PG_VERSION_NUM < 150000
#define pg_analyze_and_rewrite_fixedparams pg_analyze_and_rewrite
#endif

#define COLUMNS "version, active, model, fitted_at, seconds"

/* A statement's $1, $2 and $3. It uses those that it needs. */
typedef struct Parameters {
    NullableDatum number, model, seconds;
} Parameters;

static NullableDatum cell_of(HeapTuple row, TupleDesc columns, const char *name)
{
    NullableDatum cell;

    cell.value = SPI_getbinval(row, columns, SPI_fnumber(columns, name), &cell.isnull);
    return cell;
}

/*
 * Makes a version that points into the row. A rule or an altered table can give NULLs, which are no
 * version.
 */
static Version version_of(HeapTuple row, TupleDesc columns)
{
    NullableDatum active = cell_of(row, columns, "active"),
                  number = cell_of(row, columns, "version"), model = cell_of(row, columns, "model");

    return (Version){.exists = !active.isnull && !number.isnull && !model.isnull,
                     .active = DatumGetBool(active.value),
                     .number = DatumGetInt32(number.value),
                     .model = model.value,
                     .fitted_at = cell_of(row, columns, "fitted_at"),
                     .seconds = cell_of(row, columns, "seconds")};
}

/* Runs a statement on the table of versions, and returns its first row, if it has one. */
static Version run(const NamedModel *named, const char *statement, Parameters parameters,
                   bool read_only)
{
    MemoryContext caller = CurrentMemoryContext;
    Oid types[] = {INT4OID, model_type(), FLOAT8OID};
    Datum values[] = {parameters.number.value, parameters.model.value, parameters.seconds.value};
    const char nulls[] = {parameters.number.isnull ? 'n' : ' ', parameters.model.value ? ' ' : 'n',
                          parameters.seconds.isnull ? 'n' : ' '};
    Version version = {0};

    SPI_connect();
    SPI_execute_with_args(statement, lengthof(types), types, values, nulls, read_only, 0);
    if (SPI_tuptable && SPI_processed > 0) {
        /* The statement goes by name, and renaming a schema does not wait for the table's lock. */
        if (has_version_columns(SPI_tuptable->tupdesc))
            version = version_of(SPI_tuptable->vals[0], SPI_tuptable->tupdesc);
        if (!version.exists)
            named_refuse(named->table);

        MemoryContext spi = MemoryContextSwitchTo(caller);

        version.model = datumCopy(version.model, false, -1);
        MemoryContextSwitchTo(spi);
    }
    SPI_finish();
    return version;
}

/* The table's triggers and rules are the owner's code, so they never get a superuser's rights. */
static Version run_as_owner(const NamedModel *named, const char *statement, Parameters parameters)
{
    Impersonation impersonation = become_owner(named, NULL);
    Version version = run(named, statement, parameters, false);

    become_caller(impersonation);
    return version;
}

static const char *selection(const NamedModel *named, NullableDatum number)
{
    return psprintf("SELECT " COLUMNS " FROM ONLY %s WHERE %s", named->name,
                    number.isnull ? "active" : "version OPERATOR(pg_catalog.=) $1");
}

/*
 * Finds a version without a query, which would be slow to plan and would run the owner's index
 * functions as the caller. As for a materialized view, it takes no predicate lock, or any writer
 * who scores would fail a refresh.
 */
static Version scan_for(const NamedModel *named, NullableDatum number)
{
    Relation table = table_open(named->table, NoLock);
    TableScanDesc scan = table_beginscan(table, SnapshotAny, 0, NULL);
    TupleTableSlot *slot = table_slot_create(table, NULL);
    Version found = {0};

    while (!found.exists && table_scan_getnextslot(scan, ForwardScanDirection, slot)) {
        CHECK_FOR_INTERRUPTS();
        if (!table_tuple_satisfies_snapshot(table, slot, GetActiveSnapshot()))
            continue;

        Version each =
            version_of(ExecFetchSlotHeapTuple(slot, false, NULL), RelationGetDescr(table));

        if (each.exists &&
            (number.isnull ? each.active : each.number == DatumGetInt32(number.value))) {
            found = each;
            found.model = datumCopy(each.model, false, -1);
        }
    }
    ExecDropSingleTupleTableSlot(slot);
    table_endscan(scan);
    table_close(table, NoLock);
    return found;
}

void require_current_snapshot(const NamedModel *named)
{
    if (!IsolationUsesXactSnapshot())
        return;

    Relation table = table_open(named->table, NoLock);
    Snapshot latest = RegisterSnapshot(GetLatestSnapshot());
    TableScanDesc scan = table_beginscan(table, SnapshotAny, 0, NULL);
    TupleTableSlot *slot = table_slot_create(table, NULL);

    while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
        if (table_tuple_satisfies_snapshot(table, slot, latest) !=
            table_tuple_satisfies_snapshot(table, slot, GetTransactionSnapshot()))
            ereport(
                ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
                errmsg("could not serialize access due to concurrent update"),
                errdetail("Named model %s has changed since this transaction began.", named->name),
                errhint("Run the transaction again, or use READ COMMITTED."));
    ExecDropSingleTupleTableSlot(slot);
    table_endscan(scan);
    UnregisterSnapshot(latest);
    table_close(table, NoLock);
}

/* The planner keeps a load of such a table out of workers, but only where it can see the call. */
static void require_parallel_safety(const NamedModel *named, const char *statement)
{
    List *queries = pg_analyze_and_rewrite_fixedparams(linitial(pg_parse_query(statement)),
                                                       statement, (Oid[]){INT4OID}, 1, NULL);

    if (max_parallel_hazard(linitial(queries)) != PROPARALLEL_SAFE)
        ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
                errmsg("cannot load named model %s in a parallel worker", named->name),
                errdetail("Its row security policy is not parallel safe."),
                errhint("Give nnmf.load() the name as a constant in the query itself, or set "
                        "max_parallel_workers_per_gather to 0."));
}

/* Citus keeps the rows of a reference table in shards, where only a query finds them. */
static bool is_citus_table(Oid table)
{
    Oid list = get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE);
    ScanKeyData key;

    if (!OidIsValid(list))
        return false;
    ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(table));

    Relation relation = table_open(list, AccessShareLock);
    SysScanDesc scan = systable_beginscan(relation, InvalidOid, false, NULL, 1, &key);
    bool is_listed = HeapTupleIsValid(systable_getnext(scan));

    systable_endscan(scan);
    table_close(relation, AccessShareLock);
    return is_listed;
}

bool versions_need_query(const NamedModel *named)
{
    return check_enable_rls(named->table, InvalidOid, true) == RLS_ENABLED ||
           pg_class_aclcheck(named->table, GetUserId(), ACL_SELECT) != ACLCHECK_OK ||
           (RecoveryInProgress() &&
            get_rel_persistence(named->table) != RELPERSISTENCE_PERMANENT) ||
           is_citus_table(named->table);
}

Version version_read(const NamedModel *named, NullableDatum number)
{
    if (versions_need_query(named)) {
        if (IsParallelWorker())
            require_parallel_safety(named, selection(named, number));
        return run(named, selection(named, number), (Parameters){number}, true);
    }
    (void)LookupExplicitNamespace(get_namespace_name(get_rel_namespace(named->table)), false);
    return scan_for(named, number);
}

Version version_read_latest(const NamedModel *named, NullableDatum number)
{
    require_current_snapshot(named);
    return run_as_owner(named, selection(named, number), (Parameters){number});
}

void require_version(const NamedModel *named, Version version, NullableDatum number)
{
    if (!version.exists && number.isnull)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("named model %s has no active version", named->name),
                errhint("Choose one with nnmf.activate()."));
    if (!version.exists)
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("named model %s has no version %d", named->name, DatumGetInt32(number.value)),
            errhint("It may have been pruned. SELECT version FROM %s lists those that are kept.",
                    named->name));
}

void version_activate(const NamedModel *named, int32 number)
{
    /* The old version is deactivated first, since the unique index is checked row by row. */
    (void)run_as_owner(
        named,
        psprintf("UPDATE ONLY %1$s SET active = false WHERE active AND version <> $1; "
                 "UPDATE ONLY %1$s SET active = true WHERE NOT active AND version = $1",
                 named->name),
        (Parameters){int_cell(number)});
}

/* Logical replication copies rows and no sequence, so the next number is also above all rows. */
static const char *insertion(const NamedModel *named)
{
    return psprintf(
        "INSERT INTO %1$s (" COLUMNS ") OVERRIDING SYSTEM VALUE "
        "SELECT coalesce(setval(numbers, greatest(nextval(numbers), least_free)), least_free), "
        "false, $2, clock_timestamp(), $3 "
        "FROM pg_get_serial_sequence(%2$s, 'version') numbers, "
        "(SELECT coalesce(max(version), 0) + 1 AS least_free FROM ONLY %1$s) kept "
        "RETURNING " COLUMNS,
        named->name, quote_literal_cstr(named->name));
}

/* Notes a new version that is not active. With 0, it notes that the active one has learned
 * something. */
static void note_candidate(NamedModel *named, int32 number)
{
    Recipe recipe = named->recipe;

    if (number > 0)
        recipe.candidates = lappend_int(list_copy(recipe.candidates), number);
    else if (recipe.candidates)
        recipe.last_outdated = llast_int(recipe.candidates);
    if (recipe.keep_versions > 0)
        recipe.candidates = list_copy_tail(recipe.candidates,
                                           list_length(recipe.candidates) - recipe.keep_versions);
    named_store_recipe(named, &recipe);
}

Version version_add(Job *job, NamedModel *named, Datum model, NullableDatum seconds, bool activate)
{
    require_current_snapshot(named);
    require_room_to_score(job, model);

    Version added =
        run_as_owner(named, insertion(named), (Parameters){NULL_CELL, datum_cell(model), seconds});

    if (!added.exists)
        ereport(ERROR, errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
                errmsg("a trigger on named model %s discarded the new version", named->name),
                errhint("Make the trigger return the row."));
    if (activate)
        version_activate(named, added.number);
    if (named->recipe.keep_versions > 0)
        (void)run_as_owner(
            named,
            psprintf("DELETE FROM ONLY %1$s WHERE NOT active AND version NOT IN "
                     "(SELECT version FROM ONLY %1$s ORDER BY version DESC LIMIT $1)",
                     named->name),
            (Parameters){int_cell(named->recipe.keep_versions)});
    note_candidate(named, activate ? 0 : added.number);
    added.active = activate;
    added.model = model;
    return added;
}

void version_replace_model(NamedModel *named, int32 number, Datum model)
{
    (void)run_as_owner(named,
                       psprintf("UPDATE ONLY %s SET model = $2 WHERE version = $1", named->name),
                       (Parameters){int_cell(number), datum_cell(model)});
    note_candidate(named, 0);
}
