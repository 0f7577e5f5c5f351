/* The back end that holds all samples. */
#include "postgres.h"

#include "input/reading.h"
#include "input/tidy.h"
#include "miscadmin.h"
#include "train/inspection.h"
#include "train/options/table.h"
#include "train/training.h"
#include <math.h>

Dataset read_for_training(const Source *source, const Layout *layout, Options *options,
                          double share)
{

    progress_begin(&source->job->progress, options->verbose);

    Reading *reading = read_to_learn(source, layout, options->rules.text);
    Options smallest = *options;

    require_rows(reading_count(reading));
    smallest.total_count = floor(share * reading_count(reading));
    options_fill_defaults(&smallest);

    /* A word that came once can count more often by a weight, or belong to a fixed component. */
    Dataset dataset = reading_end(reading, options->rules.sample_weight || options->fixed
                                               ? 1
                                               : Min(2, smallest.pruning.min_df));

    if (dataset.state == DATASET_READ)
        dataset_tidy(&source->job->runtime, &dataset, &options->rules);
    refuse_misread_columns(layout, options, &dataset);
    if (weighting_is_open(layout, options))
        choose_weighting(options, weighting_needed(&source->job->runtime, &dataset.matrix), true);
    return dataset;
}

static void prepare(Training *training)
{
    Runtime *runtime = &training->job->runtime;
    Dataset *dataset = &training->dataset;
    Options *options = &training->options;
    const Matrix *matrix = &dataset->matrix;
    Tally tally = {.total_weight = matrix_total_weight(matrix),
                   .least_weight = matrix_least_weight(matrix)};

    options->rules.text = has_text(&options->rules.input) ? dataset->text : options->rules.text;
    options_settle(options, matrix->n_samples, tally.total_weight / tally.least_weight,
                   dataset->n_labels > 0);
    options_limit_features(options, dataset->n_labels, matrix->n_features);
    training->source_size = dataset_size(dataset);
    require_enough_samples(options, training->lineage, training->source_size);
    require_weight(tally.total_weight);
    options->pruning.standings =
        find_steered_features(runtime, options, training->lineage, dataset);
    options->pruning.skips_unknown_parts = !options->method->family->has_probabilities;
    tally.counts = matrix_count_samples(runtime, matrix);
    tally.sizes =
        options->weighting == WEIGHTING_SCALE ? matrix_feature_sizes(runtime, matrix) : NULL;
    training->weights =
        dataset_weigh(training->job, dataset, &options->rules, options->pruning, tally);
    training->summary = matrix_summarize(runtime, &dataset->matrix);
    require_nonzeros(training->summary.norm > 0 ? training->summary.n_nonzeros : 0);
}

static Fit fit(Training *training)
{
    Fitting fitting = training_fitting(training, &training->options, &training->summary);

    return fitting.family->fit(&training->job->runtime, &fitting);
}

const BackEnd memory_back_end = {prepare, fit};
