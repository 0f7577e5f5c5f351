#include "postgres.h"

#include "commands/defrem.h"
#include "commands/extension.h"
#include "foreign/foreign.h"
#include "nodes/extensible.h"
#include "nodes/plannodes.h"
#include "optimizer/cost.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "scan/pushdown.h"

/* Collects the scans of postgres_fdw in a plan. */
static List *add_foreign_scans(List *scans, Plan *plan)
{
    List *children = NIL;
    ListCell *child;

    if (!plan)
        return scans;
    if (IsA(plan, ForeignScan)) {
        Oid wrapper = GetForeignServer(((ForeignScan *)plan)->fs_server)->fdwid;

        return strcmp(GetForeignDataWrapper(wrapper)->fdwname, "postgres_fdw") == 0
                   ? lappend(scans, plan)
                   : scans;
    }
    if (IsA(plan, Append))
        children = ((Append *)plan)->appendplans;
    else if (IsA(plan, MergeAppend))
        children = ((MergeAppend *)plan)->mergeplans;
    else if (IsA(plan, SubqueryScan))
        children = list_make1(((SubqueryScan *)plan)->subplan);
    else
        children = list_make2(plan->lefttree, plan->righttree);
    foreach (child, children)
        scans = add_foreign_scans(scans, lfirst(child));
    return scans;
}

/* Whether the foreign server runs the aggregate itself. */
static bool sums_remotely(const ForeignScan *scan)
{
    ListCell *target;

    foreach (target, scan->fdw_scan_tlist) {
        const Expr *value = lfirst_node(TargetEntry, target)->expr;

        if (IsA(value, Aggref) &&
            strcmp(get_func_name(((const Aggref *)value)->aggfnoid), "_scan") == 0)
            return true;
    }
    return false;
}

static bool lists_extension(const ForeignServer *server)
{
    ListCell *cell, *name;

    foreach (cell, server->options) {
        DefElem *option = lfirst(cell);
        List *names;

        if (strcmp(option->defname, "extensions") != 0 ||
            !SplitIdentifierString(pstrdup(defGetString(option)), ',', &names))
            continue;
        foreach (name, names)
            if (strcmp(lfirst(name), "nnmf") == 0)
                return true;
    }
    return false;
}

static const char *remedy_for(const ForeignServer *server, const Layout *layout)
{
    if (is_term_table(layout))
        return TERMS_REMEDY;
    if (!lists_extension(server))
        return psprintf("The server's option \"extensions\" must list nnmf: "
                        "ALTER SERVER %s OPTIONS (ADD extensions 'nnmf'), or SET if it has a list.",
                        quote_identifier(server->servername));
    if (!has_column(layout->shard))
        return "Add the partition key to the source, and name it in the option \"shard\".";
    return "The option \"shard\" must name the partition key. The source must use only types and "
           "immutable functions that postgres_fdw can send, and join no local table. Run "
           "ANALYZE if the shard has grown from empty.";
}

static void warn_of_first_fault(List *scans, const Layout *layout)
{
    const ForeignScan *waits = NULL;
    List *servers = NIL;
    Oid shared = InvalidOid;
    ListCell *cell;

    foreach (cell, scans) {
        const ForeignScan *scan = lfirst(cell);
        const ForeignServer *server = GetForeignServer(scan->fs_server);

        if (!sums_remotely(scan)) {
            const char *remedy = remedy_for(server, layout);

            ereport(WARNING,
                    errmsg("every pass will fetch all rows from server \"%s\"", server->servername),
                    errhint("%s", remedy));
            return;
        }
        waits = waits || scan->scan.plan.async_capable ? waits : scan;
        shared = list_member_oid(servers, scan->fs_server) ? scan->fs_server : shared;
        servers = lappend_oid(servers, scan->fs_server);
    }
    if (waits && list_length(scans) > 1) {
        const char *name = quote_identifier(GetForeignServer(waits->fs_server)->servername);

        ereport(
            WARNING, errmsg("the shards will take turns instead of working at once"),
            enable_async_append
                ? errhint(
                      "Set the option \"async_capable\": "
                      "ALTER SERVER %s OPTIONS (ADD async_capable 'true'), or SET if it is off.",
                      name)
                : errhint("Set enable_async_append to on."));
    } else if (OidIsValid(shared)) {
        ereport(
            WARNING, errmsg("the shards will take turns instead of working at once"),
            errdetail("Several of them share the one connection to server \"%s\".",
                      GetForeignServer(shared)->servername),
            errhint("Define a foreign server for each shard, even where they are on one host."));
    }
}

void check_pushdown(const Source *query, const Layout *layout)
{
    const PlannedStmt *statement = source_plan(query);
    List *scans = add_foreign_scans(NIL, statement->planTree);
    ListCell *subplan;

    foreach (subplan, statement->subplans)
        scans = add_foreign_scans(scans, lfirst(subplan));
    warn_of_first_fault(scans, layout);
}

static bool has_citus_scan(const Plan *plan)
{
    if (plan && IsA(plan, SubqueryScan))
        return has_citus_scan(((const SubqueryScan *)plan)->subplan);
    return plan &&
           ((IsA(plan, CustomScan) && strncmp(((const CustomScan *)plan)->methods->CustomName,
                                              "Citus", strlen("Citus")) == 0) ||
            has_citus_scan(plan->lefttree));
}

bool reads_citus_tables(const Source *source)
{
    return OidIsValid(get_extension_oid("citus", true)) &&
           has_citus_scan(source_plan(source)->planTree);
}
