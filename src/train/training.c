#include "postgres.h"

#include "train/options/table.h"
#include "train/training.h"

/* Enough to learn new words. More would share out what an edit has merged or dropped. */
#define STEPS_AFTER_EDIT 2

Fitting fitting_for(const Options *options, const Matrix *matrix, const MatrixSummary *summary)
{
    const Family *family = options->method->family;
    const Rules *rules = &options->rules;
    bool ncw = options->sample_weighting == SAMPLES_NCW;
    SolveSettings settings = {
        .method = local_method(options)->solvers[rules->objective.loss],
        .rank = options->rank,
        .start = options->init,
        .seed = (uint64)options->seed,
        .tolerance = options->tolerance,
        .max_iterations = (int)options->max_iterations,
        .restarts = (int)options->restarts,
        .ncw = ncw,
        .population = options->method->takes & TAKES_BREEDING ? (int)options->population : 0,
        .generations = (int)options->generations,
        .scheme = options->scheme,
        .objective = rules->objective,
        .is_updatable = family->update && is_least_squares(&rules->objective) &&
                        rules->missing == MISSING_ERROR && !ncw,
    };

    return (Fitting){family,
                     matrix,
                     summary,
                     settings,
                     .regularization = options->regularization,
                     .balances = options->class_weight == CLASSES_BALANCED,
                     .rescales = !is_weighted(&rules->input)};
}

Fitting training_fitting(const Training *training, const Options *options,
                         const MatrixSummary *summary)
{
    Fitting fitting = fitting_for(options, &training->dataset.matrix, summary);

    fitting.targets = dataset_targets(&training->dataset);
    fitting.masses = training->masses;
    fitting.settings.earlier = training->earlier.values ? &training->earlier : NULL;
    fitting.settings.steering = training->guidance.steering;
    if (training->keeps_edit)
        fitting.settings.max_iterations = STEPS_AFTER_EDIT;
    return fitting;
}

Options options_for_start(const Options *options)
{
    Options start = *options;

    start.execution = EXECUTION_MEMORY;
    start.given &=
        ~(BIT(OPTION_MAX_ITERATIONS) | (start.tolerance == 0 ? BIT(OPTION_TOLERANCE) : 0));
    options_fill_defaults(&start);
    return start;
}

void report_nothing(Runtime *runtime, Phase phase, int iteration, double relative_error)
{
}
