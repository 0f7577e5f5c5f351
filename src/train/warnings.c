#include "postgres.h"

#include "train/warnings.h"

#include "miscadmin.h"

#include "input/faults.h"

/* A feature that is this small beside the largest is lost in the solver's rounding and tolerance.
 */
#define DROWNED 1e-3

/* A fit that misses more than this part of the small features' norm has not seen them. */
#define UNSEEN 0.01

void warn_of_iteration_limit(const Options *options)
{
    ereport(WARNING,
            errmsg("the fit reached max_iterations (%d) before it converged",
                   (int)options->max_iterations),
            errhint("The model is usable. Raise max_iterations or tolerance to let it finish."));
}

double *feature_norms(const Training *training)
{
    const Matrix *matrix = &training->dataset.matrix;
    double largest = 0;

    if (training->weights.idf || matrix->n_samples == 0)
        return NULL;

    double *norms = ALLOCATE(&training->job->runtime, double, matrix->n_features);

    for (int32 j = 0; j < matrix->n_samples; j++) {
        largest = fmax(largest, sample_norm(&matrix->samples[j]));
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 j = 0; largest > 0 && j < matrix->n_samples; j++) {
        for (int32 i = 0; i < matrix->samples[j].count; i++)
            norms[sample_feature(&matrix->samples[j], i)] +=
                pow(sample_value(&matrix->samples[j], i) / largest, 2);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; i < matrix->n_features; i++)
        norms[i] = sqrt(norms[i]);
    return norms;
}

static void warn_of_drowning(const Training *training, const double *norms, double relative_error)
{
    const Dataset *dataset = &training->dataset;
    int32 count = dataset->matrix.n_features, largest = 0, n_large = 0;
    double small = 0;

    for (int32 i = 0; i < count; i++)
        largest = norms[i] > norms[largest] ? i : largest;
    for (int32 i = 0; i < count; i++) {
        n_large += norms[i] >= DROWNED * norms[largest];
        small += norms[i] >= DROWNED * norms[largest] ? 0 : norms[i] * norms[i];
    }
    small = sqrt(small) / vector_norm(norms, count);
    if (n_large <= training->options.rank && small > 0 && relative_error > UNSEEN * small)
        ereport(WARNING,
                errmsg("the values %s drown the others, which the fit then ignores",
                       dataset->feature_names ? for_feature(dataset->feature_names[largest])
                                              : at_position(largest)),
                errdetail("They are about %.0g times as large.", 1 / small),
                errhint("Leave a time or an id out of the source, and bring the other columns to "
                        "one scale."));
}

void warn_of_fit(const Training *training, const Fit *fit)
{
    const Options *options = &training->options;
    const Matrix *matrix = &training->dataset.matrix;
    double relative_error = fit->error / training->summary.norm;

    if (fit->reached_limit && !training->keeps_edit)
        warn_of_iteration_limit(options);
    if (options->rules.objective.l1_scores > 0 && vector_norm(fit->shares, options->rank) == 0)
        ereport(WARNING, errmsg("every sample scores zero, so every component is empty"),
                errhint("Lower l1_scores. A sample scores zero if its cosine with every component "
                        "is below it."));
    if (matrix->only_listed && !option_is_given(options, OPTION_L2_SCORES) &&
        training->summary.n_nonzeros < (int64)matrix->n_samples * matrix->n_features)
        ereport(
            WARNING,
            errmsg("without l2_scores, predictions of absent entries can be far out of range"),
            errhint(
                "Fit by hals with the option \"l2_scores\": 0.01. Giving it as 0 silences this."));

    /* Only a fit that looks nearly exact can hide drowned features. */
    if (options->method->family->rank == RANK_GIVEN && relative_error < 10 * DROWNED) {
        const double *norms = training->scan ? training->norms : feature_norms(training);

        if (norms)
            warn_of_drowning(training, norms, relative_error);
    }
}

void tell_of_examples_left_out(const Training *training, const Model *model)
{
    if (training->n_labelled > 0)
        ereport(NOTICE,
                errmsg("the model keeps %d of " INT64_FORMAT " labelled samples as neighbours",
                       model->labels.n_examples, training->n_labelled),
                errdetail("A scan keeps a bounded sample of them, stratified by label."));
}
