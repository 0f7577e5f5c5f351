#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "host/settings.h"
#include "input/block_reader.h"
#include "input/remote.h"
#include "scan/pushdown.h"
#include "scan/query.h"
#include "scan/scanner.h"
#include "util/utf8.h"

/* The state, the request, the id and the label are arguments too, and so is a weight. */
#define MOST_TEXT_COLUMNS (FUNC_MAX_ARGS - 4)

/* Sets the planner up for a pass. The settings last until AtEOXact_GUC(true, the result). */
static int set_planner(bool by_shard)
{
    int level = NewGUCNestLevel();

    /* Shards need partitionwise sums. Without shards, a process would hold many states. */
    set_for_now("enable_partitionwise_aggregate", by_shard ? "on" : "off");
    /* Beside the aggregate's cost, fetching every row would be within the planner's 1% of fuzz. */
    if (by_shard)
        set_for_now("cpu_tuple_cost", "1");
    /* The time goes into the aggregate, which compiling cannot speed up. */
    set_for_now("jit", "off");
    return level;
}

static void add_column(StringInfo list, Request *request, const Column *column)
{
    if (column->index == NO_COLUMN)
        return;
    appendStringInfo(list, "%sc%d", request->n_columns > 0 ? ", " : "", column->index);
    request->column_names[request->n_columns++] = to_utf8(column->name);
}

/* Returns the SQL for the values that come with each row, and puts their names in the request. */
static const char *list_columns(Request *request, const Layout *layout)
{
    StringInfo list = makeStringInfo();
    const BlockColumns *block = layout->blocks;

    add_column(list, request, &layout->id);
    add_column(list, request, &layout->label);
    add_column(list, request, &layout->feature);
    if (layout->weight.index != layout->id.index && layout->weight.index != layout->label.index &&
        layout->weight.index != layout->feature.index)
        add_column(list, request, &layout->weight);
    if (block->form != FORM_NUMBERS) {
        int most = MOST_TEXT_COLUMNS - (has_column(layout->weight));

        if (block->n_columns + layout->input.count - 1 > most)
            ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                    errmsg("a scan reads at most %d text columns", most),
                    errhint("Join them with ||."));
        for (; block < layout->blocks + layout->input.count; block++)
            for (int i = 0; i < block->n_columns; i++)
                add_column(list, request, &block->columns[i]);
        return list->data;
    }
    /* There may be more of them than a function can have arguments. */
    for (int i = 0; i < block->n_columns; i++)
        appendStringInfo(list, ", %sc%d%s::pg_catalog.float8", i == 0 ? "ARRAY[" : "",
                         block->columns[i].index,
                         block->columns[i].type == BOOLOID ? "::pg_catalog.int4" : "");
    appendStringInfoChar(list, ']');
    request->column_names[request->n_columns++] = "numbers";
    return list->data;
}

static const char *write_query(Request *request, const Source *source, const Layout *layout,
                               bool on_citus)
{
    const char *columns = list_columns(request, layout), *from = source_subquery(source);

    if (is_term_table(layout))
        return psprintf("SELECT %s FROM %s %s", columns, from, source_order_by_id(source));

    /* Citus would copy the arguments of an aggregate that has several into a record, for each row.
     */
    if (on_citus)
        return psprintf("SELECT nnmf._scan_rows(nnmf._scan_row($1, %s)) FROM %s", columns, from);

    /* As a subquery, the request goes to each worker or shard once, and not with each row. */
    return psprintf("SELECT nnmf._scan((SELECT $1), %s) FROM %s%s", columns, from,
                    !has_column(layout->shard) ? ""
                                               : psprintf(" GROUP BY c%d", layout->shard.index));
}

PassQuery pass_query_prepare(const Source *source, const Layout *layout, const Rules *rules,
                             int64 seed)
{
    Runtime *runtime = &source->job->runtime;
    bool on_citus = reads_citus_tables(source);
    PassQuery scan = {
        .is_term_table = is_term_table(layout),
        .by_shard = on_citus || has_column(layout->shard),
        .request = {.frame.kind = layout->input.items->kind,
                    .rules = *rules,
                    .seed = seed,
                    .label_equality = layout->label_equality,
                    .has_label_sets = layout->has_label_sets,
                    .column_names = ALLOCATE(runtime, const char *, source->columns->natts)},
    };
    int level = set_planner(scan.by_shard);

    if (layout->blocks->form == FORM_NUMBERS) {
        scan.request.feature_names = number_column_names(runtime, layout->blocks);
        scan.request.frame.n_features = layout->blocks->n_columns;
    }

    /* Citus cannot make a generic plan. It sums each shard by itself, whatever its rows share. */
    if (on_citus)
        scan.request.rules.shard = NULL;
    scan.source =
        source_derive(source->job, write_query(&scan.request, source, layout, on_citus), !on_citus);
    if (!on_citus)
        check_pushdown(scan.source, layout);
    else if (is_term_table(layout))
        ereport(WARNING, errmsg("every pass will fetch all rows from the workers"),
                errhint(TERMS_REMEDY));
    AtEOXact_GUC(true, level);
    return scan;
}

typedef struct Gathering {
    Job *job;
    const Frame *frame;
    Accumulator *accumulator; /* made late, when the aggregates have given their memory back */
} Gathering;

static Accumulator *accumulator_of(Gathering *gathering)
{
    if (!gathering->accumulator)
        gathering->accumulator = accumulator_create(&gathering->job->runtime, gathering->frame);
    return gathering->accumulator;
}

static void gather(void *argument, const Datum *values, const bool *nulls)
{
    Gathering *gathering = argument;

    if (nulls[0])
        return;

    const bytea *message = DatumGetByteaPP(values[0]);

    (void)accumulator_add_message(gathering->job, accumulator_of(gathering), message);
}

/* Adds a term table up in this process, since a sample's rows must all reach one scanner. */
static Accumulator *sum_terms(const Source *query, Job *job, const bytea *request)
{
    Oid types[FUNC_MAX_ARGS];

    for (int i = 0; i < query->columns->natts; i++)
        types[i] = TupleDescAttr(query->columns, i)->atttypid;

    Scanner *scanner = scanner_create(job, request, types, query->columns->natts);

    source_scan(query, request, scanner_add, scanner);
    return scanner_finish(scanner);
}

static void name_pass(void *scan)
{
    errcontext("pass %d of an nnmf scan", ((const PassQuery *)scan)->n_passes);
}

Summary pass_query_run(PassQuery *scan, Job *job, Request request)
{
    ErrorContextCallback context = {error_context_stack, name_pass, scan};
    bytea *message = request_encode(&job->runtime, &request);
    Gathering gathering = {job, &request.frame};
    int level = set_planner(scan->by_shard);

    scan->n_passes++;
    error_context_stack = &context;
    scan->words.request = message;

    KeptWords *outer = scanners_keep_words(&scan->words);

    PG_TRY();
    {
        if (scan->is_term_table)
            gathering.accumulator = sum_terms(scan->source, job, message);
        else
            source_scan(scan->source, message, gather, &gathering);
    }
    PG_FINALLY();
    {
        (void)scanners_keep_words(outer);
    }
    PG_END_TRY();
    error_context_stack = context.previous;
    AtEOXact_GUC(true, level);
    RELEASE(&job->runtime, message);
    return accumulator_summary(accumulator_of(&gathering));
}
