/* The back end that holds all samples. */
#include "postgres.h"

#include "core/families/centroid/centroid.h"
#include "core/families/linear/linear.h"
#include "core/families/mixture/mixture.h"
#include "input/tidy.h"
#include "train/options/table.h"
#include "train/training.h"
#include "util/utf8.h"
#include <math.h>

Dataset read_for_training(const Source *source, const Layout *layout, const Options *options,
                          double share)
{
    Layout own = *layout;

    own.has_label_sets = has_label_sets(options, layout);
    progress_begin(&source->job->progress, options->verbose);

    Reading *reading = read_source(source, &own, &options->rules.text, NULL);
    Options smallest = *options;

    require_rows(reading_count(reading));
    smallest.total_weight = floor(share * reading_count(reading));
    options_fill_defaults(&smallest);

    /* A word that came once can count more often by a weight, or belong to a fixed component. */
    Dataset dataset = reading_end(
        reading, options->rules.sample_weight || options->fixed ? 1 : smallest.pruning.min_df);

    if (dataset.state == DATASET_READ)
        dataset_tidy(&source->job->runtime, &dataset, &options->rules);
    return dataset;
}

void memory_prepare(Training *training)
{
    Runtime *runtime = &training->job->runtime;
    Dataset *dataset = &training->dataset;
    Options *options = &training->options;

    options_settle(options, dataset->matrix.n_samples, matrix_total_weight(&dataset->matrix),
                   dataset->n_labels > 0);
    require_samples(options, options->n_samples);
    require_weight(options->total_weight);
    options->pruning.standings = join_fixed_features(runtime, options, training->lineage, dataset);
    training->weights =
        dataset_weigh(training->job, dataset, &options->rules, options->pruning,
                      matrix_count_samples(runtime, &dataset->matrix), options->total_weight);
    training->summary = matrix_summarize(runtime, &dataset->matrix);
    require_nonzeros(training->summary.norm > 0 ? training->summary.n_nonzeros : 0);
}

Fit fit_factors(Training *training)
{
    SolveSettings settings = training_settings(training);

    return fit_matrix(&training->job->runtime, &training->dataset.matrix, &training->summary,
                      &settings);
}

Fit fit_centroids(Training *training)
{
    Runtime *runtime = &training->job->runtime;
    const Dataset *dataset = &training->dataset;

    return fit_scores_only(
        runtime, &dataset->matrix,
        centroid_basis(runtime, &dataset->matrix, dataset->labels, training->rank));
}

Fit fit_clusters(Training *training)
{
    SolveSettings settings = training_settings(training);

    return fit_mixture(&training->job->runtime, &training->dataset.matrix, &training->summary,
                       &settings, training->masses);
}

Fit fit_linear(Training *training)
{
    const Options *options = &training->options;
    Targets targets = dataset_targets(&training->dataset);

    if (!targets.sets && targets.n_labels == 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("method \"linear\" needs at least two labels, but the only one is \"%s\"",
                       from_utf8(training->dataset.label_names[0])),
                errhint("It learns what tells labels apart. Add samples with another label, such "
                        "as \"other\"."));
    return fit_classifier(
        &training->job->runtime, &training->dataset.matrix, &targets,
        &(ClassifierSettings){.seed = (uint64)options->seed,
                              .regularization = options->regularization,
                              .tolerance = options->tolerance,
                              .max_iterations = (int)options->max_iterations,
                              .balances = options->class_weight == CLASSES_BALANCED,
                              .rescales = options->rules.weighting == WEIGHTING_NONE});
}

Fit take_samples_as_basis(Training *training)
{
    return (Fit){.basis = basis_from_samples(&training->job->runtime, &training->dataset.matrix)};
}
