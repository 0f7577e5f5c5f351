#include "postgres.h"

#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "nodes/plannodes.h"
#include "optimizer/cost.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "input/remote.h"
#include "scan/pushdown.h"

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
    warn_of_first_fault(foreign_scans_of(query), layout);
}
