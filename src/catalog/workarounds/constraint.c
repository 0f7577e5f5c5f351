/*
 * Problem: a named model's recipe is the argument of a CHECK constraint, and replacing that with
 * ALTER TABLE would lock readers out until the transaction ends.
 *
 * Workaround: the constraint is true whatever its argument, so it is enough to replace that one
 * constant in pg_constraint, much as VALIDATE CONSTRAINT sets its flag there.
 *
 * Tests: "every writer queues behind ..., and no reader does" in test/tap/locks.pl, and "a dump has
 * the changed settings" in test/pgtap/server.sql.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_constraint.h"
#include "nodes/primnodes.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "catalog/workarounds/constraint.h"

void replace_constraint_argument(Oid table, const char *name, Datum value)
{
    bool is_null;
    Oid constraint = get_relation_constraint_oid(table, name, false);
    Relation catalog = table_open(ConstraintRelationId, RowExclusiveLock);
    HeapTuple row = SearchSysCacheCopy1(CONSTROID, ObjectIdGetDatum(constraint));
    FuncExpr *call = castNode(FuncExpr, stringToNode(TextDatumGetCString(SysCacheGetAttr(
                                            CONSTROID, row, Anum_pg_constraint_conbin, &is_null))));

    linitial_node(Const, call->args)->constvalue = value;
    row = heap_modify_tuple_by_cols(row, RelationGetDescr(catalog), 1,
                                    (int[]){Anum_pg_constraint_conbin},
                                    (Datum[]){CStringGetTextDatum(nodeToString(call))}, &is_null);
    CatalogTupleUpdate(catalog, &row->t_self, row);
    InvokeObjectPostAlterHook(ConstraintRelationId, constraint, 0);
    table_close(catalog, RowExclusiveLock);
    CacheInvalidateRelcacheByRelid(table);
    CommandCounterIncrement();
}
