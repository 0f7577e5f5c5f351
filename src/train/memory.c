/* The back end that holds all samples. */
#include "postgres.h"

#include "input/reading.h"
#include "input/tidy.h"
#include "train/options/table.h"
#include "train/training.h"
#include <math.h>

Dataset read_for_training(const Source *source, const Layout *layout, const Options *options,
                          double share)
{

    progress_begin(&source->job->progress, options->verbose);

    Reading *reading = read_to_learn(source, layout, options->rules.text);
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

static void prepare(Training *training)
{
    Runtime *runtime = &training->job->runtime;
    Dataset *dataset = &training->dataset;
    Options *options = &training->options;

    options->rules.text = has_text(&options->rules.input) ? dataset->text : options->rules.text;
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

static Fit fit(Training *training)
{
    Fitting fitting = training_fitting(training, &training->options, &training->summary);

    return fitting.family->fit(&training->job->runtime, &fitting);
}

const BackEnd memory_back_end = {prepare, fit};
