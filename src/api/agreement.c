/* The aggregates nmi and clustering_accuracy, over a table of counts by cluster and label. */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "api/call.h"
#include "core/linalg/matching.h"
#include "input/keys.h"
#include "util/arena.h"

enum { CLUSTER, LABEL };

typedef struct Cell {
    int32 keys[2];
    int64 count;
} Cell;

typedef struct Contingency {
    Runtime *runtime;
    Keys *keys[2];
    Interner *pairs;
    Cell *cells; /* those that are not zero */
    int64_t capacity;
    int64 total;
} Contingency;

static Contingency *contingency_create(FunctionCallInfo fcinfo)
{
    MemoryContext group;

    if (!AggCheckCallContext(fcinfo, &group))
        elog(ERROR, "aggregate function called in non-aggregate context");

    Runtime *runtime = &job_create(group, 1)->runtime;
    Contingency *table = ALLOCATE(runtime, Contingency, 1);

    table->runtime = runtime;
    table->pairs = interner_create(runtime, 0);
    for (int side = CLUSTER; side <= LABEL; side++)
        table->keys[side] =
            keys_create(runtime, getBaseType(get_fn_expr_argtype(fcinfo->flinfo, 1 + side)));
    return table;
}

SQL_ENTRY_POINT(nnmf_contingency_add)
{
    if (PG_ARGISNULL(1) || PG_ARGISNULL(2)) {
        fcinfo->isnull = PG_ARGISNULL(0);
        return PG_GETARG_DATUM(0);
    }

    Contingency *table =
        PG_ARGISNULL(0) ? contingency_create(fcinfo) : (Contingency *)PG_GETARG_POINTER(0);
    int32 keys[2] = {keys_add(table->keys[CLUSTER], PG_GETARG_DATUM(1)),
                     keys_add(table->keys[LABEL], PG_GETARG_DATUM(2))};
    int32 number = interner_add(table->pairs, (char *)keys, sizeof(keys));

    RESERVE(table->runtime, table->cells, table->capacity, number + 1);
    table->cells[number] = (Cell){{keys[CLUSTER], keys[LABEL]}, table->cells[number].count + 1};
    table->total++;
    PG_RETURN_POINTER(table);
}

static int32 n_distinct(const Contingency *table, int side)
{
    return interner_count(table->keys[side]->interner);
}

/* Entropy is summed in whole units, so that the order of the rows does not change a bit. */
#define ENTROPY_UNIT 0x1p-57

static int64 surprise(const Contingency *table, int64 count)
{
    return llround((double)count / (double)table->total *
                   log((double)table->total / (double)count) / ENTROPY_UNIT);
}

static int64 entropy(Runtime *runtime, const Contingency *table, int side)
{
    int64 *counts = ALLOCATE(runtime, int64, n_distinct(table, side)), sum = 0;

    for (int32 i = 0; i < interner_count(table->pairs); i++)
        counts[table->cells[i].keys[side]] += table->cells[i].count;
    for (int32 key = 0; key < n_distinct(table, side); key++)
        sum += surprise(table, counts[key]);
    return sum;
}

SQL_FUNCTION(nnmf_nmi_final)
{
    const Contingency *table = (Contingency *)PG_GETARG_POINTER(0);
    int64 clusters = entropy(&job->runtime, table, CLUSTER);
    int64 labels = entropy(&job->runtime, table, LABEL), joint = 0;

    for (int32 i = 0; i < interner_count(table->pairs); i++)
        joint += surprise(table, table->cells[i].count);
    /* One cluster and one label agree perfectly. */
    if (joint == 0)
        PG_RETURN_FLOAT8(1);
    PG_RETURN_FLOAT8(
        fmax(0, fmin(1, (double)(clusters + labels - joint) / (double)Max(clusters, labels))));
}

SQL_FUNCTION(nnmf_accuracy_final)
{
    const Contingency *table = (Contingency *)PG_GETARG_POINTER(0);
    int64 rows = n_distinct(table, CLUSTER), columns = n_distinct(table, LABEL);
    double *counts = ALLOCATE(&job->runtime, double, rows *columns), right = 0;

    for (const Cell *cell = table->cells; cell < table->cells + interner_count(table->pairs);
         cell++) {
        counts[cell->keys[CLUSTER] * columns + cell->keys[LABEL]] = (double)cell->count;
        CHECK_FOR_INTERRUPTS();
    }

    const int32 *labels = best_matching(&job->runtime, counts, (int32)rows, (int32)columns);

    for (int64 row = 0; row < rows; row++)
        right += labels[row] == UNMATCHED ? 0 : counts[row * columns + labels[row]];
    PG_RETURN_FLOAT8(right / (double)table->total);
}
