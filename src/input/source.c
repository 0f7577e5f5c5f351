#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "access/htup_details.h"
#include "input/source.h"
#include "util/names.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

/* Turns the name of a table into a query, and leaves a query as it is. */
static const char *source_query(const char *source)
{
    List *name = parse_qualified_name(source, 3);

    /* VALUES(1,2) has no space either, but a name with a parenthesis would be in quotes. */
    if (name == NIL || (strchr(source, '(') && !strchr(source, '"')))
        return source;
    return psprintf("SELECT * FROM %s", NameListToQuotedString(name));
}

static bool only_reads(const CachedPlanSource *statement)
{
    const Query *query = list_length(statement->query_list) == 1
                             ? linitial_node(Query, statement->query_list)
                             : NULL;

    return query && query->commandType == CMD_SELECT && !query->hasModifyingCTE &&
           !query->hasForUpdate && statement->resultDesc;
}

static void free_kept_plan(void *source)
{
    if (((Source *)source)->plan)
        (void)SPI_freeplan(((Source *)source)->plan);
}

/* Parses a query, checks that it only reads, and keeps its plan until the job ends. */
static Source *prepare(Job *job, const char *query, int n_parameters, int cursor_options)
{
    Source *source = ALLOCATE(&job->runtime, Source, 1);

    source->job = job;
    job_on_end(job, free_kept_plan, source);
    SPI_connect();

    SPIPlanPtr plan = SPI_prepare_cursor(query, n_parameters, (Oid[]){BYTEAOID},
                                         CURSOR_OPT_PARALLEL_OK | cursor_options);
    List *statements = SPI_plan_get_plan_sources(plan);

    if (list_length(statements) != 1 || !only_reads(linitial(statements)))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("source must be one read-only query"),
                errhint("Give one SELECT that changes nothing, or the name of a table or view."));
    SPI_keepplan(plan);
    source->plan = plan;
    MemoryContextSwitchTo(job->heap.context);

    const CachedPlanSource *statement = linitial(statements);
    const RawStmt *place = statement->raw_parse_tree;

    source->columns = CreateTupleDescCopy(statement->resultDesc);
    source->statement = pnstrdup(query + place->stmt_location,
                                 place->stmt_len > 0 ? place->stmt_len : strlen(query));
    SPI_finish();
    return source;
}

Source *source_prepare(Job *job, const char *source)
{
    return prepare(job, source_query(source), 0, 0);
}

Source *source_derive(Job *job, const char *query, bool is_generic)
{
    return prepare(job, query, 1, is_generic ? CURSOR_OPT_GENERIC_PLAN : CURSOR_OPT_CUSTOM_PLAN);
}

const char *source_subquery(const Source *source)
{
    StringInfo text = makeStringInfo();

    /* The line break ends any comment. */
    appendStringInfo(text, "(%s\n) source (c0", source->statement);
    for (int i = 1; i < source->columns->natts; i++)
        appendStringInfo(text, ", c%d", i);
    appendStringInfoChar(text, ')');
    return text->data;
}

/* Equal ids of other types, such as 1.0 and 1.00, could take turns, and some types have no order.
 */
const char *source_order_by_id(const Source *source)
{
    const FormData_pg_attribute *id = TupleDescAttr(source->columns, 0);
    Oid type = getBaseType(id->atttypid);
    bool is_exact_text = (type == TEXTOID || type == VARCHAROID) && OidIsValid(id->attcollation) &&
                         get_collation_isdeterministic(id->attcollation);

    return type == INT2OID || type == INT4OID || type == INT8OID || type == UUIDOID || is_exact_text
               ? "ORDER BY c0"
               : "ORDER BY c0::pg_catalog.text COLLATE pg_catalog.\"C\"";
}

List *source_tables(const Source *source)
{
    return list_copy(
        ((CachedPlanSource *)linitial(SPI_plan_get_plan_sources(source->plan)))->relationOids);
}

PlannedStmt *source_plan(const Source *source)
{
    SPI_connect();

    CachedPlan *cached = SPI_plan_get_cached_plan(source->plan);

    MemoryContextSwitchTo(source->job->heap.context);

    PlannedStmt *copy = copyObjectImpl(linitial(cached->stmt_list));

    ReleaseCachedPlan(cached, CurrentResourceOwner);
    SPI_finish();
    return copy;
}

/* TRUNCATE, and all else that rewrites a table, replaces its row in pg_class. */
static bool is_newer_than(Oid table, Snapshot snapshot)
{
    HeapTuple row = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(table));
    TransactionId writer = row ? HeapTupleHeaderGetXmin(row->t_data) : InvalidTransactionId;

    return TransactionIdIsNormal(writer) && !TransactionIdIsCurrentTransactionId(writer) &&
           XidInMVCCSnapshot(writer, snapshot);
}

void source_await_tables(const Source *source)
{
    if (IsolationUsesXactSnapshot() || IsInParallelMode() || !ActiveSnapshotSet())
        return;

    List *tables = source_plan(source)->relationOids;
    ListCell *table;

    foreach (table, tables) {
        if (is_newer_than(lfirst_oid(table), GetActiveSnapshot())) {
            PushActiveSnapshot(GetTransactionSnapshot());
            return;
        }
    }
}

/* Takes rows straight from the executor: as fast as a bare scan, and it allows parallel plans. */
typedef struct Receiver {
    DestReceiver receiver;
    const Source *source;
    RowHandler handler;
    void *argument;
    MemoryContext row_memory;
} Receiver;

static bool receive_row(TupleTableSlot *slot, DestReceiver *self)
{
    Receiver *receiver = (Receiver *)self;

    slot_getallattrs(slot);

    MemoryContext executor = MemoryContextSwitchTo(receiver->row_memory);

    receiver->handler(receiver->argument, slot->tts_values, slot->tts_isnull);
    MemoryContextSwitchTo(executor);
    if (!receiver->row_memory->isReset)
        MemoryContextReset(receiver->row_memory);
    return !receiver->source->is_stopped;
}

/* SPI plans a query anew after DDL or under another search_path, whatever columns that gives. */
void require_same_columns(TupleDesc expected, TupleDesc columns)
{
    bool same = columns->natts == expected->natts;

    for (int i = 0; same && i < columns->natts; i++)
        same = TupleDescAttr(columns, i)->atttypid == TupleDescAttr(expected, i)->atttypid;
    if (!same)
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("source changed its columns while it was in use"),
                errhint("Try again once the definitions that it uses have settled."));
}

static void check_columns(DestReceiver *self, int operation, TupleDesc columns)
{
    require_same_columns(((Receiver *)self)->source->columns, columns);
}

static void ignore(DestReceiver *self)
{
}

void source_scan(const Source *source, const bytea *parameter, RowHandler handler, void *argument)
{
    bool was_read_only = XactReadOnly;
    Receiver receiver = {
        .receiver = {receive_row, check_columns, ignore, ignore, DestTuplestore},
        .source = source,
        .handler = handler,
        .argument = argument,
        .row_memory =
            AllocSetContextCreate(source->job->heap.context, "nnmf row", ALLOCSET_DEFAULT_SIZES),
    };

    SPI_connect();

    ParamListInfo parameters = makeParamList(1);

    parameters->params[0] =
        (ParamExternData){.value = PointerGetDatum(parameter), .ptype = BYTEAOID};
    PG_TRY();
    {
        /* This also keeps the functions that the query calls from writing. */
        XactReadOnly = true;
        SPI_execute_plan_extended(source->plan,
                                  &(SPIExecuteOptions){.params = parameter ? parameters : NULL,
                                                       .read_only = true,
                                                       .dest = &receiver.receiver});
    }
    PG_FINALLY();
    {
        XactReadOnly = was_read_only;
    }
    PG_END_TRY();
    SPI_finish();
    MemoryContextDelete(receiver.row_memory);
}
