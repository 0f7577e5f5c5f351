#include "postgres.h"

#include "score/samples.h"
#include "train/cross_validation.h"
#include "train/options/conflicts.h"

#define MAX_FOLDS 10000

Validation begin_validation(const Source *source, const FitArguments *arguments, int32 n_folds,
                            const Trial *trials, int n_trials)
{
    Validation validation = {source->job, .rank = arguments->rank, .n_folds = n_folds};
    Layout layout = layout_for_fit(source, arguments);

    if (validation.n_folds > MAX_FOLDS)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("folds can be at most %d", MAX_FOLDS), errhint("5 or 10 is usual."));
    if (layout.label.index == NO_COLUMN)
        refuse_no_labels("cross-validation");
    validation.options = resolve_fit(&source->job->runtime, arguments, layout.kind, true);
    require_memory_execution(&validation.options, "cross-validation");
    for (int t = 0; t < n_trials; t++)
        check_neighbors(trials[t].neighbors, validation.options.method->rank == RANK_OF_LABELS,
                        validation.options.method->name);
    validation.dataset = read_for_training(source, &layout, &validation.options, 1 - 1.0 / n_folds);
    if (validation.dataset.n_labels == 0)
        refuse_no_labels("cross-validation");
    validation.folds = assign_folds(&source->job->runtime, &validation.dataset, validation.n_folds,
                                    validation.options.seed);
    return validation;
}

/* Learns vocabulary, weights and basis from the other folds, and only then looks at this one. */
static void test_fold(const Validation *validation, int32 fold, const Trial *trials, int n_trials)
{
    Job *job = job_create_part(validation->job);
    Runtime *runtime = &job->runtime;
    Training training = {
        job, validation->options, validation->rank,
        .dataset = dataset_part(runtime, &validation->dataset, validation->folds, fold, false)};
    int64 *most_neighbors = &training.options.rules.neighbors;

    *most_neighbors = 0;
    for (int t = 0; t < n_trials; t++)
        *most_neighbors = Max(*most_neighbors, trials[t].neighbors);

    OpenModel *open = model_open_trained(job, train(&training));
    Matrix test = dataset_part(runtime, &validation->dataset, validation->folds, fold, true).matrix;

    matrix_apply_weights(runtime, &test, &training.weights);

    Factor scores = model_project(open, &test, false).scores;

    for (const Trial *trial = trials; trial < trials + n_trials; trial++) {
        bool has_voters = trial->neighbors == 0 || open->model->labels.n_examples > 0;
        Voters voters =
            has_voters ? model_voters(open, trial->neighbors, trial->metric) : (Voters){0};
        Vote *winners = has_voters ? find_winners(runtime, &voters, &scores) : NULL;

        for (int32 j = 0, next = 0; j < validation->dataset.matrix.n_samples; j++)
            if (validation->folds[j] == fold)
                trial->winners[j] = winners ? winners[next++] : (Vote){NO_LABEL};
        RELEASE(runtime, winners);
    }
    job_delete(job);
}

static void name_fold(void *fold)
{
    errcontext("cross-validation, fitting without fold %d", *(int32 *)fold + 1);
}

void run_trials(const Validation *validation, Trial *trials, int n_trials)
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
