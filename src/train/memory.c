/* The back end that holds all samples. */
#include "postgres.h"

#include "core/methods/centroid.h"
#include "input/tidy.h"
#include "train/training.h"

Dataset read_for_training(const Source *source, const Layout *layout, const Options *options)
{
    progress_begin(&source->job->progress, options->verbose);

    Dataset dataset = dataset_read(source, layout, &options->rules.text);

    require_rows(dataset.matrix.n_samples);
    dataset_tidy(&source->job->runtime, &dataset, &options->rules);
    return dataset;
}

void memory_prepare(Training *training)
{
    Runtime *runtime = &training->job->runtime;
    Dataset *dataset = &training->dataset;
    Options *options = &training->options;

    options_settle(options, dataset->matrix.n_samples, dataset->n_labels > 0);
    training->weights =
        dataset_weigh(runtime, dataset, &options->rules, options->pruning,
                      matrix_count_samples(runtime, &dataset->matrix), options->n_samples);
    training->summary = matrix_summarize(runtime, &dataset->matrix);
    require_nonzeros(training->summary.n_nonzeros);
}

Fit fit_factors(Training *training)
{
    SolveSettings settings = solve_settings(&training->options, training->rank, &training->earlier);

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

Fit take_samples_as_basis(Training *training)
{
    return (Fit){.basis = basis_from_samples(&training->job->runtime, &training->dataset.matrix)};
}
