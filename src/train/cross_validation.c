#include "postgres.h"

#include "score/samples.h"
#include "train/cross_validation.h"
#include "train/options/conflicts.h"
#include "util/arena.h"

#define MAX_FOLDS 10000

Validation begin_validation(const Source *source, const FitArguments *arguments, int32 n_folds)
{
    Validation validation = {source, plan_begin(source, arguments), .n_folds = n_folds};

    if (n_folds > MAX_FOLDS)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("folds can be at most %d", MAX_FOLDS), errhint("5 or 10 is usual."));
    if (!has_column(validation.plan.layout.label))
        refuse_no_labels("cross-validation");
    plan_resolve(&source->job->runtime, &validation.plan, *arguments, true);
    require_memory_execution(&validation.plan.options, "cross-validation");
    return validation;
}

/* Reads the source, and gives each labelled sample its fold. */
static void deal_folds(Validation *validation, const Trial *trials, int n_trials)
{
    Options *options = &validation->plan.options;

    for (const Trial *trial = trials; trial < trials + n_trials; trial++) {
        check_neighbors(trial->neighbors, options->method);
        if (validation->plan.layout.has_label_sets)
            check_neighbors_of_sets(trial->neighbors);
    }
    validation->dataset = read_for_training(validation->source, &validation->plan.layout, options,
                                            1 - 1.0 / validation->n_folds);
    require_samples(options, validation->dataset.matrix.n_samples);
    if (validation->dataset.n_labels == 0)
        refuse_no_labels("cross-validation");
    validation->folds = assign_folds(&validation->source->job->runtime, &validation->dataset,
                                     validation->n_folds, options->seed);
}

/* Copies a fold's predictions into the trial. They are NULL if nobody could vote. */
static void keep_predictions(const Validation *validation, int32 fold,
                             const Prediction *predictions, const Trial *trial)
{
    Arena members = {0}; /* lives as long as the runtime */

    for (int32 j = 0; j < validation->dataset.matrix.n_samples; j++) {
        if (validation->folds[j] != fold)
            continue;

        Prediction own = predictions ? *predictions++ : (Prediction){.abstains = true};
        size_t bytes = sizeof(int32) * own.labels.count;

        if (bytes > 0)
            own.labels.members =
                memcpy(arena_take(&validation->source->job->runtime, &members, bytes),
                       own.labels.members, bytes);
        trial->predictions[j] = own;
    }
}

/* Learns vocabulary, weights and basis from the other folds, and only then looks at this one. */
static void test_fold(const Validation *validation, int32 fold, const Trial *trials, int n_trials)
{
    Job *job = job_create_part(validation->source->job);
    Runtime *runtime = &job->runtime;
    Training training = {
        job, validation->plan.options,
        .dataset = dataset_part(runtime, &validation->dataset, validation->folds, fold, false)};
    training.options.min_samples = 1;
    training.options.is_fold = true;
    training.options.given |= BIT(OPTION_NEIGHBORS);

    int64 *most_neighbors = &training.options.rules.neighbors;

    *most_neighbors = 0;
    for (int t = 0; t < n_trials; t++)
        *most_neighbors = Max(*most_neighbors, trials[t].neighbors);

    OpenModel *open = model_open_trained(job, train(&training));
    Matrix test = dataset_part(runtime, &validation->dataset, validation->folds, fold, true).matrix;

    matrix_apply_weights(runtime, &test, &training.weights);

    Scores scores = model_score(open, &test, false);

    for (const Trial *trial = trials; trial < trials + n_trials; trial++) {
        bool has_voters = trial->neighbors == 0 || open->model->labels.n_examples > 0;
        Voters voters =
            has_voters ? model_voters(open, trial->neighbors, trial->metric) : (Voters){0};
        Prediction *predictions = has_voters ? predict_labels(runtime, &voters, &scores) : NULL;

        keep_predictions(validation, fold, predictions, trial);
        RELEASE(runtime, predictions);
    }
    job_delete(job);
}

static void name_fold(void *fold)
{
    errcontext("cross-validation, fitting without fold %d", *(int32 *)fold + 1);
}

void run_trials(Validation *validation, Trial *trials, int n_trials)
{
    int32 fold = 0;
    ErrorContextCallback context = {error_context_stack, name_fold, &fold};

    deal_folds(validation, trials, n_trials);
    for (int t = 0; t < n_trials; t++)
        trials[t].predictions = ALLOCATE(&validation->source->job->runtime, Prediction,
                                         validation->dataset.matrix.n_samples);
    error_context_stack = &context;
    for (; fold < validation->n_folds; fold++)
        test_fold(validation, fold, trials, n_trials);
    error_context_stack = context.previous;
}
