#include "postgres.h"

#include "train/warnings.h"

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "input/faults.h"

/* A position of an array drowns the others if it is so many times as large as any of them. */
#define DROWNING 1000
#define SAMPLES_TO_LOOK_AT 100

void warn_of_iteration_limit(const Options *options)
{
    ereport(WARNING,
            errmsg("the fit reached max_iterations (%d) before it converged",
                   (int)options->max_iterations),
            errhint("The model is usable. Raise max_iterations or tolerance to let it finish."));
}

void warn_of_fit(const Training *training, const Fit *fit)
{
    const Options *options = &training->options;

    if (fit->reached_limit && !training->keeps_edit)
        warn_of_iteration_limit(options);
    if (options->rules.objective.l1_scores > 0 && vector_norm(fit->shares, options->rank) == 0)
        ereport(WARNING, errmsg("every sample scores zero, so every component is empty"),
                errhint("Lower l1_scores. A sample scores zero if its cosine with every component "
                        "is below it."));
}

void tell_of_examples_left_out(const Training *training, const Model *model)
{
    if (training->n_labelled > 0)
        ereport(NOTICE,
                errmsg("the model keeps %d of " INT64_FORMAT " labelled samples as neighbours",
                       model->labels.n_examples, training->n_labelled),
                errdetail("A scan keeps a bounded sample of them, stratified by label."));
}

void warn_of_drowning(const Training *training)
{
    Matrix some = training->dataset.matrix;
    Ranked items[2] = {0};
    Ranking largest = {items, lengthof(items)};

    if (!some.dense || option_is_settled(&training->options, OPTION_WEIGHTING) ||
        training->options.method->family->scales_features)
        return;
    some.n_samples = Min(some.n_samples, SAMPLES_TO_LOOK_AT);

    const double *sizes = matrix_largest_values(&training->job->runtime, &some);

    for (int32 i = 0; i < some.n_features; i++)
        ranking_offer(&largest, sizes[i], i);
    ranking_sort(&largest);
    if (items[1].value > 0 && items[0].value > DROWNING * items[1].value)
        ereport(WARNING,
                errmsg("the values %s drown the others, which the fit then ignores",
                       training->dataset.feature_names
                           ? for_feature(training->dataset.feature_names[items->index])
                           : at_position(items->index)),
                errhint("Leave a time or an id out, or give the option \"weighting\": \"scale\"."));
}
