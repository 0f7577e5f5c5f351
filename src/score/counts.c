#include "postgres.h"

#include <math.h>

#include "score/counts.h"

SampleCounts model_sample_counts(OpenModel *open)
{
    const Model *model = open->model;

    model_need(open, SECTION(FEATURES) | SECTION(SAMPLE_COUNTS));
    if (model->sample_counts || !model->idf || !model->fitted)
        return (SampleCounts){model->sample_counts, model->total_weight};

    double *counts = ALLOCATE(&open->job->runtime, double, model->n_features),
           total = (double)model->fit.n_samples;

    for (int32 i = 0; i < model->n_features; i++)
        counts[i] = fmax(0, round((1 + total) / exp(model->idf[i] - 1) - 1));
    return (SampleCounts){counts, total};
}
