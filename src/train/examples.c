#include "postgres.h"

#include "miscadmin.h"

#include "train/examples.h"

static bool is_example(const Dataset *dataset, int32 j)
{
    return dataset->labels[j] != NO_LABEL && sample_weight(&dataset->matrix, j) > 0;
}

Labels outline_labels(Runtime *runtime, const Dataset *dataset, bool keeps_examples)
{
    int32 room = keeps_examples ? dataset->matrix.n_samples : 0;
    Labels labels = {
        .n_names = dataset->n_labels,
        .names = dataset->label_names,
        .example_ids = ALLOCATE(runtime, const char *, room),
        .of_examples = ALLOCATE(runtime, int32, room),
        .example_weights =
            dataset->matrix.weights && room > 0 ? ALLOCATE(runtime, double, room) : NULL,
    };

    for (int32 j = 0; j < room; j++) {
        if (is_example(dataset, j)) {
            if (labels.example_weights)
                labels.example_weights[labels.n_examples] = dataset->matrix.weights[j];
            labels.example_ids[labels.n_examples] = dataset->ids[j];
            labels.of_examples[labels.n_examples++] = dataset->labels[j];
        }
    }
    return labels;
}

/* A sample whose scores are all zero is near nothing, so it does not vote. */
static void drop_silent_examples(Labels *labels, Factor *scores)
{
    labels->n_examples = 0;
    for (int32 j = 0; j < scores->count; j++) {
        if (vector_norm(factor_row(scores, j), scores->rank) > 0) {
            memmove(factor_row(scores, labels->n_examples), factor_row(scores, j),
                    sizeof(double) * scores->rank);
            if (labels->example_weights)
                labels->example_weights[labels->n_examples] = labels->example_weights[j];
            labels->example_ids[labels->n_examples] = labels->example_ids[j];
            labels->of_examples[labels->n_examples++] = labels->of_examples[j];
        }
        CHECK_FOR_INTERRUPTS();
    }
    scores->count = labels->n_examples;
}

void score_examples(Runtime *runtime, const Dataset *dataset, const Basis *basis, Model *model)
{
    Matrix examples = dataset->matrix;
    Projector *projector = projector_create(runtime, basis, model->rules.objective);

    examples.samples = ALLOCATE(runtime, Sample, model->labels.n_examples);
    examples.n_samples = 0;
    examples.weights = NULL;
    if (examples.gaps)
        examples.gaps = ALLOCATE(runtime, Sample, model->labels.n_examples);
    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        if (!is_example(dataset, j))
            continue;
        if (examples.gaps)
            examples.gaps[examples.n_samples] = dataset->matrix.gaps[j];
        examples.samples[examples.n_samples++] = dataset->matrix.samples[j];
    }

    Factor scores = project_finitely(runtime, projector, (ProjectionRequest){&examples}).scores;

    drop_silent_examples(&model->labels, &scores);
    RELEASE(runtime, examples.samples);
    projector_release(runtime, projector);

    Basis scaled = basis_from_weights(runtime, scores);

    model->labels.example_scores = basis_pack(runtime, &scaled);
    factor_release(runtime, &scaled.values);
}
