/* The back end that holds all samples. */
#include "postgres.h"

#include "core/methods/centroid.h"
#include "input/tidy.h"
#include "train/options/table.h"
#include "train/training.h"

Dataset read_for_training(const Source *source, const Layout *layout, const Options *options,
                          double share)
{
    progress_begin(&source->job->progress, options->verbose);

    Reading *reading = read_source(source, layout, &options->rules.text, NULL);
    Options smallest = *options;

    require_rows(reading_count(reading));
    smallest.n_samples = (int64)(share * reading_count(reading));
    options_fill_defaults(&smallest);

    Dataset dataset = reading_end(reading, smallest.pruning.min_df);

    if (dataset.state == DATASET_READ)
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
        dataset_weigh(training->job, dataset, &options->rules, options->pruning,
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
