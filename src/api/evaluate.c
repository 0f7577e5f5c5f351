/* cross_validate and cross_predict. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "api/call.h"
#include "train/cross_validation.h"
#include "train/options/table.h"

/* Both functions begin with the arguments source, rank, method, options and folds. */
static Validation validation_arguments(Job *job, FunctionCallInfo fcinfo, const Trial *trials,
                                       int n_trials)
{
    FitArguments arguments = fit_arguments(fcinfo, 1);
    int32 n_folds = count_argument(fcinfo, 4, "folds", 2);

    return begin_validation(source_argument(job, fcinfo, 0), &arguments, n_folds, trials, n_trials);
}

static Trial *trials_argument(Runtime *runtime, FunctionCallInfo fcinfo, int argument,
                              int *n_trials)
{
    Datum *values = NULL;
    bool *nulls = NULL;
    int count = 0;

    if (!PG_ARGISNULL(argument))
        deconstruct_array(PG_GETARG_ARRAYTYPE_P(argument), INT4OID, sizeof(int32), true,
                          TYPALIGN_INT, &values, &nulls, &count);

    Trial *trials = ALLOCATE(runtime, Trial, (int64)count * N_METRICS);
    bool valid = count > 0;

    *n_trials = count * N_METRICS;
    for (int t = 0; t < *n_trials; t++) {
        trials[t] = (Trial){DatumGetInt32(values[t / N_METRICS]), (Metric)(t % N_METRICS)};
        valid &= !nulls[t / N_METRICS] && trials[t].neighbors >= 0;
    }
    if (!valid)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("neighbors must list one or more counts, none of them NULL or negative"),
                errhint("For example: neighbors => '{1,5,10}'."));
    return trials;
}

static void add_summary(const Rows *rows, const Validation *validation, const Trial *trial)
{
    const Dataset *dataset = &validation->dataset;
    int32 n_folds = validation->n_folds;
    double *sizes = palloc0(sizeof(double) * n_folds), *wrong = palloc0(sizeof(double) * n_folds);
    double all = 0, all_wrong = 0, mean = 0, squares = 0;
    int64 abstained = 0;

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        if (validation->folds[j] != NO_FOLD) {
            sizes[validation->folds[j]]++;
            wrong[validation->folds[j]] += trial->winners[j].label != dataset->labels[j];
            abstained += trial->winners[j].label == NO_LABEL;
        }
    }
    for (int32 fold = 0; fold < n_folds; fold++) {
        all += sizes[fold];
        all_wrong += wrong[fold];
        mean += wrong[fold] / sizes[fold] / n_folds;
    }
    for (int32 fold = 0; fold < n_folds; fold++)
        squares += pow(wrong[fold] / sizes[fold] - mean, 2);
    ADD_ROW(rows, int_cell(trial->neighbors),
            text_cell(option_specs[OPTION_METRIC].choices[trial->metric]),
            float_cell(all_wrong / all), float_cell(sqrt(squares / (n_folds - 1))),
            bigint_cell(abstained));
}

SQL_FUNCTION(nnmf_cross_validate)
{
    int n_trials;
    Trial *trials = trials_argument(&job->runtime, fcinfo, 5, &n_trials);
    Validation validation = validation_arguments(job, fcinfo, trials, n_trials);

    run_trials(&validation, trials, n_trials);

    Rows rows = rows_begin(job, fcinfo);

    for (int t = 0; t < n_trials; t++)
        add_summary(&rows, &validation, &trials[t]);
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_cross_predict)
{
    Validation validation = validation_arguments(job, fcinfo, NULL, 0);
    const Dataset *dataset = &validation.dataset;
    Trial trial = {(int32)validation.options.rules.neighbors,
                   (Metric)validation.options.rules.metric};

    run_trials(&validation, &trial, 1);

    Rows rows = rows_begin(job, fcinfo);

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        Vote winner = trial.winners[j];
        bool abstained = winner.label == NO_LABEL;

        if (validation.folds[j] != NO_FOLD)
            ADD_ROW(&rows, text_cell(dataset->ids[j]), int_cell(validation.folds[j] + 1),
                    text_cell(dataset->label_names[dataset->labels[j]]),
                    text_cell(abstained ? NULL : dataset->label_names[winner.label]),
                    cell_if(!abstained, float_cell(winner.share)));
    }
    return rows_end(&rows);
}
