/*
 * Problems: nnmf.load() returns a TOAST pointer, which dangles if the model's table is dropped
 * while the value is still in use. It is also declared parallel safe, which is untrue when the
 * table has row security, because a policy can run any code.
 *
 * Workaround: a support function inspects the whole query. It marks the calls that must return the
 * model itself, and turns the planner's parallel mode off for a table with row security.
 *
 * Tests: "a loaded model outlives its table" in test/pgtap/server.sql, and "a model with row
 * security loads where workers would be used" in test/tap/limits.pl.
 */
#include "postgres.h"

#include "api/workarounds/workarounds.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "api/call.h"

static bool is_given_a_model(const FuncExpr *call, Oid model_type)
{
    ListCell *argument;

    foreach (argument, call->args)
        if (exprType(lfirst(argument)) == model_type)
            return true;
    return false;
}

/* Other code may keep a model, and drop_model may remove its table within the statement. */
static bool calls_for_holding(Node *node, void *argument)
{
    const FuncExpr *load = argument, *call = (FuncExpr *)node;

    if (!node)
        return false;
    if (IsA(node, Query))
        return query_tree_walker((Query *)node, calls_for_holding, argument, 0);
    if (IsA(node, FuncExpr) && (get_func_namespace(call->funcid) == get_func_namespace(load->funcid)
                                    ? strcmp(get_func_name(call->funcid), "drop_model") == 0
                                    : is_given_a_model(call, load->funcresulttype)))
        return true;
    return expression_tree_walker(node, calls_for_holding, argument);
}

static bool may_outlive_table(const PlannerInfo *root, FuncExpr *load)
{
    ListCell *column;

    while (root && root->parent_root)
        root = root->parent_root;

    /* The arguments of CALL and EXECUTE are planned without a query. */
    if (!root || !root->parse)
        return true;
    foreach (column, root->parse->targetList)
        if (exprType((Node *)lfirst_node(TargetEntry, column)->expr) == load->funcresulttype)
            return true;
    return calls_for_holding((Node *)root->parse, load);
}

static bool has_row_security(const Node *name)
{
    HeapTuple row = IsA(name, Const) && !((Const *)name)->constisnull
                        ? SearchSysCache1(RELOID, ((Const *)name)->constvalue)
                        : NULL;
    bool is_on = row && ((Form_pg_class)GETSTRUCT(row))->relrowsecurity;

    if (row)
        ReleaseSysCache(row);
    return is_on;
}

SQL_ENTRY_POINT(nnmf_load_support)
{
    const SupportRequestSimplify *request = (SupportRequestSimplify *)PG_GETARG_POINTER(0);

    if (!IsA(request, SupportRequestSimplify))
        PG_RETURN_POINTER(NULL);

    PlannerGlobal *plan = request->root ? request->root->glob : NULL;

    /* A policy is any code, so with one this call is not parallel safe. */
    if (plan && has_row_security(linitial(request->fcall->args))) {
        plan->maxParallelHazard = PROPARALLEL_UNSAFE;
        plan->parallelModeOK = plan->parallelModeNeeded = false;
    }
    if (!may_outlive_table(request->root, request->fcall))
        PG_RETURN_POINTER(NULL);

    FuncExpr *marked = copyObjectImpl(request->fcall);

    marked->location = MARK_MUST_HOLD;
    PG_RETURN_POINTER(marked);
}

bool load_must_hold(FunctionCallInfo fcinfo)
{
    const Node *call = fcinfo->flinfo->fn_expr;

    return call && IsA(call, FuncExpr) && ((const FuncExpr *)call)->location == MARK_MUST_HOLD;
}
