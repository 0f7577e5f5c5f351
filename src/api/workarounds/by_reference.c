/*
 * Problem: a join reads a row of a WITH query or of a function back for each row that it joins it
 * to, and a new model in that row is copied whole every time.
 *
 * Workaround: where a statement gives new models only to our own functions, they are returned as
 * indirect TOAST pointers into the query's memory. A support function inspects the whole query to
 * find that out.
 *
 * Test: test/pgtap/by_reference.sql.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/xact.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "utils/lsyscache.h"

#include "api/call.h"
#include "api/workarounds/workarounds.h"

typedef struct Ours {
    Oid schema, model_type;
} Ours;

static bool escapes(Node *node, void *ours);

static bool is_our_call(const Node *node, const Ours *ours)
{
    return node && IsA(node, FuncExpr) &&
           get_func_namespace(((const FuncExpr *)node)->funcid) == ours->schema;
}

/* The planner turns a field of a whole row back into the column, pointer and all. */
static bool is_whole_row(const Node *node)
{
    return IsA(node, Var) && ((const Var *)node)->varattno == InvalidAttrNumber;
}

/* A model may stand here, because no code but ours or the executor's will see it. */
static bool operand_escapes(Node *node, void *ours)
{
    ListCell *argument;

    if (IsA(node, NamedArgExpr))
        return operand_escapes((Node *)((NamedArgExpr *)node)->arg, ours);
    if (!is_our_call(node, ours))
        return (!IsA(node, Var) || is_whole_row(node)) && escapes(node, ours);
    foreach (argument, ((FuncExpr *)node)->args)
        if (operand_escapes(lfirst(argument), ours))
            return true;
    return false;
}

/* The columns of a WITH query or of a subquery in FROM are judged where they are used. */
static bool inner_query_escapes(const Query *query, void *ours)
{
    Query rest = *query;
    ListCell *column;

    if (query->commandType != CMD_SELECT)
        return escapes((Node *)&rest, ours);
    foreach (column, query->targetList)
        if (operand_escapes((Node *)lfirst_node(TargetEntry, column)->expr, ours))
            return true;
    rest.targetList = NIL;
    return escapes((Node *)&rest, ours);
}

/* Whether a model could reach other code, which may keep it or send it to a parallel worker. */
static bool escapes(Node *node, void *ours)
{
    if (!node)
        return false;
    if (IsA(node, SubPlan) || is_whole_row(node) ||
        ((IsA(node, Var) || IsA(node, FuncExpr) || IsA(node, FieldSelect)) &&
         exprType(node) == ((Ours *)ours)->model_type))
        return true;
    if (is_our_call(node, ours))
        return operand_escapes(node, ours);
    if (IsA(node, RangeTblFunction))
        return operand_escapes(((RangeTblFunction *)node)->funcexpr, ours);
    if (IsA(node, CommonTableExpr))
        return inner_query_escapes(castNode(Query, ((CommonTableExpr *)node)->ctequery), ours);
    if (IsA(node, RangeTblEntry))
        return ((RangeTblEntry *)node)->rtekind == RTE_SUBQUERY &&
               ((RangeTblEntry *)node)->subquery &&
               inner_query_escapes(((RangeTblEntry *)node)->subquery, ours);
    if (IsA(node, Query))
        return query_tree_walker((Query *)node, escapes, ours,
                                 QTW_IGNORE_JOINALIASES | QTW_EXAMINE_RTES_BEFORE |
                                     QTW_IGNORE_RT_SUBQUERIES);
    return expression_tree_walker(node, escapes, ours);
}

/* The planner moves the branches of a UNION ALL out of the query, into a list of its own. */
static bool escapes_from(const PlannerInfo *level, Ours *ours)
{
    return escapes((Node *)level->parse, ours) || escapes((Node *)level->append_rel_list, ours);
}

static void allow_reference(Node *node, Oid function)
{
    if (IsA(node, FuncExpr) && ((FuncExpr *)node)->funcid == function)
        ((FuncExpr *)node)->location = MARK_BY_REFERENCE;
}

/*
 * The planner calls this for each function that makes a model. Those are PARALLEL UNSAFE, so the
 * statement runs in one process. A call is marked if no model leaves its own query, or the one
 * around it. The planner must not have rewritten anything that uses its result beyond recognition.
 */
SQL_ENTRY_POINT(nnmf_fit_support)
{
    const SupportRequestSimplify *request = (SupportRequestSimplify *)PG_GETARG_POINTER(0);
    const PlannerInfo *root = IsA(request, SupportRequestSimplify) ? request->root : NULL;
    ListCell *cell, *function;

    if (!root || !root->parse || root->simple_rel_array)
        PG_RETURN_POINTER(NULL);

    Ours ours = {get_func_namespace(request->fcall->funcid), request->fcall->funcresulttype};

    const PlannerInfo *outer = root->parent_root;

    if (escapes_from(root, &ours) &&
        (!outer || escapes_from(outer, &ours) || inner_query_escapes(root->parse, &ours)))
        PG_RETURN_POINTER(NULL);
    foreach (cell, root->parse->targetList)
        allow_reference((Node *)lfirst_node(TargetEntry, cell)->expr, request->fcall->funcid);
    foreach (cell, root->parse->rtable)
        foreach (function, lfirst_node(RangeTblEntry, cell)->functions)
            allow_reference(lfirst_node(RangeTblFunction, function)->funcexpr,
                            request->fcall->funcid);
    PG_RETURN_POINTER(NULL);
}

/* Only a call site's first model is kept, so that a query's many fits can still spill to disk. */
Datum new_model_result(FunctionCallInfo fcinfo, Datum model)
{
    FmgrInfo *site = fcinfo->flinfo;

    if (IsInParallelMode() || !site || !site->fn_expr || !IsA(site->fn_expr, FuncExpr) ||
        ((FuncExpr *)site->fn_expr)->location != MARK_BY_REFERENCE || call_site(fcinfo)->kept_model)
        return model;

    struct varlena *pointer = palloc(INDIRECT_POINTER_SIZE);
    struct varatt_indirect target = {
        MemoryContextAlloc(site->fn_mcxt, VARSIZE(DatumGetPointer(model)))};

    memcpy(target.pointer, DatumGetPointer(model), VARSIZE(DatumGetPointer(model)));
    call_site(fcinfo)->kept_model = true;
    SET_VARTAG_EXTERNAL(pointer, VARTAG_INDIRECT);
    memcpy(VARDATA_EXTERNAL(pointer), &target, sizeof(target));
    return PointerGetDatum(pointer);
}
