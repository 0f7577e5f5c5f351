#include "postgres.h"

#include "miscadmin.h"

#include "core/fit/fit.h"
#include "model/overflow.h"
#include "train/examples.h"
#include "util/name_index.h"

#define MANY_EXAMPLES 50000
#define FORGOTTEN_WEIGHT 0.01

/* In a labelled dataset, only samples with a label can vote. */
static bool is_example(const Dataset *dataset, int32 j)
{
    return (dataset->n_labels == 0 || dataset->labels[j] != NO_LABEL) &&
           sample_weight(&dataset->matrix, j) > 0;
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
            labels.of_examples[labels.n_examples++] =
                dataset->n_labels > 0 ? dataset->labels[j] : NO_LABEL;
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

/* Packs the scores into the labels, and releases them. */
static void pack_examples(Runtime *runtime, Factor scores, Labels *labels)
{
    Basis scaled = basis_from_weights(runtime, scores);

    labels->example_scores = basis_pack(runtime, &scaled);
    factor_release(runtime, &scaled.values);
}

void score_examples(Runtime *runtime, const Dataset *dataset, const Learned *learned, Model *model)
{
    Matrix examples = dataset->matrix;
    Scorer *scorer = scorer_create(runtime, learned, model->rules.objective);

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

    Factor scores = score_finitely(runtime, scorer, &examples, false).values;

    drop_silent_examples(&model->labels, &scores);
    RELEASE(runtime, examples.samples);
    scorer_release(runtime, scorer);

    pack_examples(runtime, scores, &model->labels);
}

void pass_on_examples(Runtime *runtime, const Factor *heirs, Model *model)
{
    Basis old = basis_unpack(runtime, &model->labels.example_scores);

    factor_scale(runtime, &old.values, old.scales);
    pack_examples(runtime, pass_on_scores(runtime, &old.values, heirs, model->rank),
                  &model->labels);
}

/* Copies one example of another list to the end of this one, with a new weight. */
static void append_example(Labels *labels, const Factor *scores, const Labels *from, int32 number,
                           double weight)
{
    double *row = factor_row(scores, labels->n_examples);

    packed_row(&from->example_scores, number, row);
    for (int c = 0; c < from->example_scores.rank; c++)
        row[c] *= from->example_scores.scales[c];
    if (labels->example_weights)
        labels->example_weights[labels->n_examples] = weight;
    labels->example_ids[labels->n_examples] = from->example_ids[number];
    labels->of_examples[labels->n_examples++] = from->of_examples[number];
    CHECK_FOR_INTERRUPTS();
}

static double example_weight(const Labels *labels, int32 number)
{
    return labels->example_weights ? labels->example_weights[number] : 1;
}

void add_examples(Runtime *runtime, const Dataset *dataset, const Learned *learned, double decay,
                  Model *model)
{
    const Labels old = model->labels;
    Model fresh = {.rules = model->rules, .labels = outline_labels(runtime, dataset, true)};

    if (fresh.labels.n_examples > 0)
        score_examples(runtime, dataset, learned, &fresh);

    /* The oldest go, once there are more than the fit kept and than a search should visit. */
    int32 room = Max(Max(old.n_examples, MANY_EXAMPLES), fresh.labels.n_examples);
    int32 first = Max(0, old.n_examples + fresh.labels.n_examples - room);
    int32 count = old.n_examples - first + fresh.labels.n_examples;
    NameIndex renewed = name_index_create(runtime, dataset->ids, dataset->matrix.n_samples);
    Factor scores = factor_create(runtime, count, model->rank, DOUBLE);
    Labels *labels = &model->labels;
    bool has_weights = old.example_weights || fresh.labels.example_weights || decay < 1;

    labels->n_examples = 0;
    labels->example_ids = ALLOCATE(runtime, const char *, count);
    labels->of_examples = ALLOCATE(runtime, int32, count);
    labels->example_weights = has_weights ? ALLOCATE(runtime, double, count) : NULL;
    for (int32 j = first; j < old.n_examples; j++) {
        int32 again = name_index_find(&renewed, old.example_ids[j]);
        double weight = decay * example_weight(&old, j);

        if ((again == NOT_FOUND || !is_example(dataset, again)) &&
            (decay == 1 || weight >= FORGOTTEN_WEIGHT))
            append_example(labels, &scores, &old, j, weight);
    }
    for (int32 j = 0; j < fresh.labels.n_examples; j++)
        append_example(labels, &scores, &fresh.labels, j, example_weight(&fresh.labels, j));
    scores.count = labels->n_examples;

    pack_examples(runtime, scores, labels);
}
