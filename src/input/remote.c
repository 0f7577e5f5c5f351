#include "postgres.h"

#include "commands/extension.h"
#include "foreign/foreign.h"
#include "nodes/extensible.h"
#include "nodes/plannodes.h"

#include "input/remote.h"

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

List *foreign_scans_of(const Source *source)
{
    const PlannedStmt *statement = source_plan(source);
    List *scans = add_foreign_scans(NIL, statement->planTree);
    ListCell *subplan;

    foreach (subplan, statement->subplans)
        scans = add_foreign_scans(scans, lfirst(subplan));
    return scans;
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
