/* choose_rank: the held-out error and the stability of several ranks. */
#include "postgres.h"

#include "api/call.h"
#include "catalog/pg_type.h"
#include "core/evaluate/holdout.h"
#include "core/solve/ncw.h"
#include "host/blas.h"
#include "train/pipeline.h"

/* Ascending, and without repeats. */
typedef struct Ranks {
    int count;
    int values[MAX_RANK];
} Ranks;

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

static Options resolve_for_ranks(const FitArguments *arguments, Kind kind)
{
    if (arguments->method && method_by_name(arguments->method) == METHOD_CENTROID)
        refuse_together("method \"centroid\"", "choose_rank",
                        "Its rank is the number of labels. Use hals.");

    Options options = resolve_fit(arguments, kind, true);

    require_memory_execution(&options, "choose_rank");
    if (option_is_given(&options, OPTION_NEIGHBORS) || option_is_given(&options, OPTION_METRIC))
        refuse_together("option \"neighbors\" or \"metric\"", "choose_rank",
                        "It does not use labels. To compare classifiers, use cross_validate.");
    if (options.scheme == SCHEME_ROWS)
        refuse_together("option \"scheme\": \"rows\"", "choose_rank",
                        "Use the scheme \"components\".");
    return options;
}

static Holdout hold_out(Runtime *runtime, Matrix *matrix, const Options *options)
{
    if (options->sample_weighting == SAMPLES_NCW)
        *matrix = matrix_divided(runtime, matrix, ncw_divisors(runtime, matrix));

    Holdout holdout = holdout_create(runtime, matrix, (uint64)options->seed);

    if (holdout.held_norm == 0 || holdout.summary.norm == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("there are too few values other than zero to hold a tenth of them out"),
                errhint("Use more data, or another seed."));
    return holdout;
}

SQL_FUNCTION(nnmf_choose_rank)
{
    Runtime *runtime = &job->runtime;
    Ranks ranks = ranks_argument(fcinfo, 1);
    FitArguments arguments = {true, ranks.values[ranks.count - 1], text_argument(fcinfo, 2),
                              jsonb_argument(fcinfo, 3)};
    Source *source = source_prepare(job, required_text(fcinfo, 0, "source"));
    Layout layout = layout_for_fit(source, &arguments);
    Options options = resolve_for_ranks(&arguments, layout.kind);

    layout.label.index = NO_COLUMN;

    Dataset dataset = read_for_training(source, &layout, &options);

    options_settle(&options, dataset.matrix.n_samples, false);
    (void)dataset_learn_weights(runtime, &dataset, &options);
    (void)summarize_nonzero(runtime, &dataset.matrix);
    check_rank(dataset.matrix.n_samples, dataset.matrix.n_features, arguments.rank);
    runtime->blas = blas_acquire(runtime->workers);

    Holdout holdout = hold_out(runtime, &dataset.matrix, &options);
    RankTrial *trials = ALLOCATE(runtime, RankTrial, ranks.count);
    bool reached_limit = false;

    /* Largest first, so that one that needs too much memory fails at once. */
    for (int t = ranks.count - 1; t >= 0; t--) {
        SolveSettings settings = solve_settings(&options, ranks.values[t], NULL);

        if (options.verbose)
            ereport(NOTICE, errmsg("nnmf: trying rank %d", ranks.values[t]));
        trials[t] = holdout_try(runtime, &holdout, &settings);
        reached_limit |= trials[t].reached_limit;
    }
    if (reached_limit)
        warn_of_iteration_limit(&options);

    int best = best_trial(&holdout, trials, ranks.count);
    Rows rows = rows_begin(job, fcinfo);

    for (int t = 0; t < ranks.count; t++)
        ADD_ROW(&rows, int_cell(ranks.values[t]), float_cell(trials[t].error),
                float_cell(trials[t].stability), bool_cell(t == best));
    return rows_end(&rows);
}
