/* cross_validate and cross_predict. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "api/call.h"
#include "core/project/voting.h"
#include "input/weighting.h"
#include "train/folds.h"
#include "train/pipeline.h"

#define MAX_FOLDS 10000

typedef struct Validation {
    Job *job;
    Options options;
    int rank;
    Dataset dataset;
    int32 n_folds;
    int32 *folds;
} Validation;

/* One way to vote, and what it gave for each sample that is in a fold. */
typedef struct Trial {
    int32 neighbors;
    Metric metric;
    Vote *winners;
} Trial;

/* From the arguments source, FIT and folds. */
static Validation begin_validation(Job *job, FunctionCallInfo fcinfo, const Trial *trials,
                                   int n_trials)
{
    FitArguments arguments = fit_arguments(fcinfo, 1);
    Validation validation = {job, .rank = arguments.rank,
                             .n_folds = count_argument(fcinfo, 4, "folds", 2)};
    Source *source = source_prepare(job, required_text(fcinfo, 0, "source"));
    Layout layout = layout_for_fit(source, &arguments);

    if (validation.n_folds > MAX_FOLDS)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("folds can be at most %d", MAX_FOLDS), errhint("5 or 10 is usual."));
    if (layout.label.index == NO_COLUMN)
        refuse_no_labels("cross-validation");
    validation.options = resolve_fit(&arguments, layout.kind, true);
    require_memory_execution(&validation.options, "cross-validation");
    for (int t = 0; t < n_trials; t++)
        check_neighbors(trials[t].neighbors, validation.options.method);
    validation.dataset = read_for_training(source, &layout, &validation.options);
    if (validation.dataset.n_labels == 0)
        refuse_no_labels("cross-validation");
    validation.folds = assign_folds(&job->runtime, &validation.dataset, validation.n_folds,
                                    validation.options.seed);
    return validation;
}

/* Learns vocabulary, weights and basis from the other folds, and only then looks at this one. */
static void test_fold(const Validation *validation, int32 fold, const Trial *trials, int n_trials)
{
    Job *job = job_create_part(validation->job);
    Runtime *runtime = &job->runtime;
    Options options = validation->options;
    Dataset training = dataset_part(runtime, &validation->dataset, validation->folds, fold, false);

    options.neighbors = 0;
    for (int t = 0; t < n_trials; t++)
        options.neighbors = Max(options.neighbors, trials[t].neighbors);

    Trained trained = train(job, &training, options, validation->rank, NULL);
    Matrix test = dataset_part(runtime, &validation->dataset, validation->folds, fold, true).matrix;
    const Labels *labels = &trained.model.labels;
    Factor examples = labels->n_examples > 0
                          ? trained.example_scores
                          : factor_create(runtime, 0, trained.model.rank, DOUBLE);
    const Projector *projector = trained_projector(runtime, &trained);
    const NeighborIndex *indexes[N_METRICS] = {0};

    matrix_apply_weights(runtime, &test, &trained.weights);

    Factor scores = project_finitely(runtime, projector, (ProjectionRequest){&test}).scores;

    for (const Trial *trial = trials; trial < trials + n_trials; trial++) {
        if (trial->neighbors > 0 && !indexes[trial->metric])
            indexes[trial->metric] = neighbor_index_create(runtime, &examples, trial->metric);

        Voters voters = {labels->n_names, trial->neighbors, indexes[trial->metric], projector,
                         trial->neighbors > 0 ? labels->of_examples : labels->of_components};
        Vote *winners = find_winners(runtime, &voters, &scores);

        for (int32 j = 0, next = 0; j < validation->dataset.matrix.n_samples; j++)
            if (validation->folds[j] == fold)
                trial->winners[j] = winners[next++];
        RELEASE(runtime, winners);
    }
    job_delete(job);
}

static void name_fold(void *fold)
{
    errcontext("cross-validation, fitting without fold %d", *(int32 *)fold + 1);
}

static void run_trials(const Validation *validation, Trial *trials, int n_trials)
{
    int32 fold = 0;
    ErrorContextCallback context = {error_context_stack, name_fold, &fold};

    for (int t = 0; t < n_trials; t++)
        trials[t].winners =
            ALLOCATE(&validation->job->runtime, Vote, validation->dataset.matrix.n_samples);
    error_context_stack = &context;
    for (; fold < validation->n_folds; fold++)
        test_fold(validation, fold, trials, n_trials);
    error_context_stack = context.previous;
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
    Validation validation = begin_validation(job, fcinfo, trials, n_trials);

    run_trials(&validation, trials, n_trials);

    Rows rows = rows_begin(job, fcinfo);

    for (int t = 0; t < n_trials; t++)
        add_summary(&rows, &validation, &trials[t]);
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_cross_predict)
{
    Validation validation = begin_validation(job, fcinfo, NULL, 0);
    const Dataset *dataset = &validation.dataset;
    Trial trial = {(int32)validation.options.neighbors, (Metric)validation.options.metric};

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
