/* cross_validate and cross_predict. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "api/call.h"
#include "input/labelling.h"
#include "train/cross_validation.h"
#include "train/options/table.h"

/* Both functions begin with the arguments source, rank, method, options and folds. */
static Validation validation_arguments(Job *job, FunctionCallInfo fcinfo)
{
    FitArguments arguments = fit_arguments(fcinfo, 1);
    int32 n_folds = count_argument(fcinfo, 4, "folds", 2);

    return begin_validation(source_argument(job, fcinfo, 0), &arguments, n_folds);
}

static List *neighbors_argument(FunctionCallInfo fcinfo, int argument)
{
    List *counts = NIL;
    Datum *values = NULL;
    bool *nulls = NULL;
    int count = 0;

    if (!PG_ARGISNULL(argument))
        deconstruct_array(PG_GETARG_ARRAYTYPE_P(argument), INT4OID, sizeof(int32), true,
                          TYPALIGN_INT, &values, &nulls, &count);
    for (int i = 0; i < Max(count, 1); i++) {
        if (count == 0 || nulls[i] || DatumGetInt32(values[i]) < 0)
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("neighbors must list one or more counts, none of them NULL or negative"),
                    errhint("For example: neighbors => '{1,5,10}'."));
        counts = lappend_int(counts, DatumGetInt32(values[i]));
    }
    return counts;
}

static bool is_router(const Validation *validation)
{
    const Family *family = validation->plan.options.method->family;

    return family->rank == RANK_OF_LABELS && family->has_probabilities;
}

static bool has_metric(const Validation *validation, int32 neighbors)
{
    return neighbors > 0 || !is_router(validation);
}

/* A classifier is always tried by itself. Sets of labels allow nothing else, even by default. */
static List *neighbors_to_try(List *given, const Validation *validation)
{

    if (validation->plan.layout.has_label_sets && equal(given, list_make3_int(1, 5, 10)))
        return list_make1_int(0);
    return is_router(validation) && !list_member_int(given, 0) ? lcons_int(0, given) : given;
}

static void add_summary(const Rows *rows, const Validation *validation, const Trial *trial)
{
    const Dataset *dataset = &validation->dataset;
    Targets targets = dataset_targets(dataset);
    int32 n_folds = validation->n_folds;
    double *sizes = palloc0(sizeof(double) * n_folds), *wrong = palloc0(sizeof(double) * n_folds);
    double all = 0, all_wrong = 0, mean = 0, squares = 0;
    int64 abstained = 0;

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        if (validation->folds[j] != NO_FOLD) {
            sizes[validation->folds[j]]++;
            wrong[validation->folds[j]] +=
                trial->predictions[j].abstains ||
                !label_sets_equal(trial->predictions[j].labels, target_labels(&targets, j));
            abstained += trial->predictions[j].abstains;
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
            cell_if(has_metric(validation, trial->neighbors),
                    text_cell(option_specs[OPTION_METRIC].choices[trial->metric])),
            float_cell(all_wrong / all), float_cell(sqrt(squares / (n_folds - 1))),
            bigint_cell(abstained));
}

SQL_FUNCTION(nnmf_cross_validate)
{
    List *given = neighbors_argument(fcinfo, 5);
    Validation validation = validation_arguments(job, fcinfo);
    List *neighbors = neighbors_to_try(given, &validation);
    int n_trials = 0;
    Trial *trials = ALLOCATE(&job->runtime, Trial, (int64)list_length(neighbors) * N_METRICS);

    ListCell *count;

    foreach (count, neighbors)
        for (Metric metric = 0;
             metric < (has_metric(&validation, lfirst_int(count)) ? N_METRICS : 1); metric++)
            trials[n_trials++] = (Trial){lfirst_int(count), metric};

    run_trials(&validation, trials, n_trials);

    Rows rows = rows_begin(job, fcinfo);

    for (int t = 0; t < n_trials; t++)
        add_summary(&rows, &validation, &trials[t]);
    return rows_end(&rows);
}

static const char *predicted_name(const Dataset *dataset, const Prediction *prediction)
{
    if (prediction->abstains)
        return NULL;
    return dataset->label_sets ? label_set_name(dataset->label_names, prediction->labels)
                               : dataset->label_names[*prediction->labels.members];
}

SQL_FUNCTION(nnmf_cross_predict)
{
    Validation validation = validation_arguments(job, fcinfo);
    const Dataset *dataset = &validation.dataset;
    Trial trial = {(int32)validation.plan.options.rules.neighbors,
                   (Metric)validation.plan.options.rules.metric};

    run_trials(&validation, &trial, 1);

    Rows rows = rows_begin(job, fcinfo);

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        const Prediction *own = &trial.predictions[j];

        if (validation.folds[j] != NO_FOLD)
            ADD_ROW(&rows, text_cell(dataset->ids[j]), int_cell(validation.folds[j] + 1),
                    text_cell(class_name(dataset, dataset->labels[j])),
                    text_cell(predicted_name(dataset, own)),
                    cell_if(!own->abstains, float_cell(own->share)));
    }
    return rows_end(&rows);
}
