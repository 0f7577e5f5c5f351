/* choose_rank: the held-out error and the stability of several ranks. */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "api/call.h"
#include "train/choose_rank.h"

static Ranks ranks_argument(FunctionCallInfo fcinfo, int argument)
{
    bool listed[MAX_RANK + 1] = {0}, *nulls;
    Ranks ranks = {0};
    Datum *values;
    int count;

    deconstruct_array(DatumGetArrayTypeP(required_argument(fcinfo, argument, "ranks")), INT4OID,
                      sizeof(int32), true, TYPALIGN_INT, &values, &nulls, &count);
    for (int i = 0; i < Max(count, 1); i++) {
        if (count == 0 || nulls[i] || DatumGetInt32(values[i]) < 1)
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("ranks must list one or more ranks, none of them NULL or below 1"),
                    errhint("For example: ranks => '{5,10,20}'."));
        check_rank_limit(DatumGetInt32(values[i]));
        listed[DatumGetInt32(values[i])] = true;
    }
    for (int rank = 1; rank <= MAX_RANK; rank++)
        if (listed[rank])
            ranks.values[ranks.count++] = rank;
    return ranks;
}

SQL_FUNCTION(nnmf_choose_rank)
{
    Ranks ranks = ranks_argument(fcinfo, 1);
    FitArguments arguments = {.has_rank = true,
                              .rank = ranks.values[ranks.count - 1],
                              .method = text_argument(fcinfo, 2),
                              .options = jsonb_argument(fcinfo, 3)};
    RankTrial *trials = ALLOCATE(&job->runtime, RankTrial, ranks.count);
    int best = choose_rank(source_argument(job, fcinfo, 0), arguments, &ranks, trials);
    Rows rows = rows_begin(job, fcinfo);

    for (int t = 0; t < ranks.count; t++)
        ADD_ROW(&rows, int_cell(ranks.values[t]), float_cell(trials[t].error),
                float_cell(trials[t].stability), bool_cell(t == best));
    return rows_end(&rows);
}
