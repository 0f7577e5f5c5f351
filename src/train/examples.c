#include "postgres.h"

#include "miscadmin.h"

#include "core/data/subsets.h"
#include "core/fit/fit.h"
#include "model/overflow.h"
#include "train/examples.h"
#include "util/interner.h"
#include "util/name_index.h"

/* Updates add examples up to this many, or up to as many as the fit kept. */
#define MANY_EXAMPLES 50000
/* An example whose weight has decayed to this part of one sample goes. */
#define FORGOTTEN_WEIGHT 0.01

/* The cosine from which two scores may be of one sample, whose model updates have moved a little.
 */
#define SAME_SAMPLE 0.9

/* In a labelled dataset, only samples with a label can vote. */
static bool is_example(const Dataset *dataset, int32 j)
{
    return (dataset->n_labels == 0 || dataset->labels[j] != NO_LABEL) &&
           sample_weight(&dataset->matrix, j) > 0 &&
           !(dataset->is_surplus && dataset->is_surplus[j]);
}

Labels outline_labels(Runtime *runtime, const Dataset *dataset, bool keeps_examples, bool keeps_ids)
{
    int32 room = keeps_examples ? dataset->matrix.n_samples : 0;
    Labels labels = {
        .n_names = dataset->n_labels,
        .names = dataset->label_names,
        .example_ids = keeps_examples && keeps_ids ? ALLOCATE(runtime, const char *, room) : NULL,
        .of_examples = ALLOCATE(runtime, int32, room),
        .example_weights =
            dataset->matrix.weights && room > 0 ? ALLOCATE(runtime, double, room) : NULL,
    };

    for (int32 j = 0; j < room; j++) {
        if (is_example(dataset, j)) {
            if (labels.example_weights)
                labels.example_weights[labels.n_examples] = dataset->matrix.weights[j];
            if (labels.example_ids)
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
            if (labels->example_ids)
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

static Factor project_examples(Runtime *runtime, const Dataset *dataset, const Learned *learned,
                               const Model *model)
{
    bool *chosen = ALLOCATE(runtime, bool, dataset->matrix.n_samples);
    Scorer *scorer = scorer_create(runtime, learned, model->rules.objective);

    for (int32 j = 0; j < dataset->matrix.n_samples; j++)
        chosen[j] = is_example(dataset, j);

    Matrix examples = matrix_select(runtime, &dataset->matrix, chosen);
    Factor scores = score_finitely(runtime, scorer, (ProjectionRequest){&examples}).values;

    RELEASE(runtime, examples.samples);
    RELEASE(runtime, examples.weights);
    RELEASE(runtime, chosen);
    scorer_release(runtime, scorer);
    return scores;
}

static Factor rows_of_examples(const Dataset *dataset, Factor all)
{
    Factor kept = all;

    kept.count = 0;
    for (int32 j = 0; j < all.count; j++) {
        if (is_example(dataset, j))
            memmove(factor_row(&kept, kept.count++), factor_row(&all, j),
                    sizeof(double) * all.stride);
        CHECK_FOR_INTERRUPTS();
    }
    require_finite_scores(kept.values, (int64)kept.count * kept.stride);
    return kept;
}

void score_examples(Runtime *runtime, const Dataset *dataset, const Learned *learned, Factor known,
                    Model *model)
{
    Factor scores = known.values ? rows_of_examples(dataset, known)
                                 : project_examples(runtime, dataset, learned, model);

    drop_silent_examples(&model->labels, &scores);
    pack_examples(runtime, scores, &model->labels);
}

/* A row of another table may have an example's id, so its scores must agree too. */
static bool are_alike(const double *a, const double *b, int rank)
{
    double a_norm = vector_norm(a, rank), b_norm = vector_norm(b, rank), cosine = 0;

    for (int c = 0; b_norm > 0 && c < rank; c++)
        cosine += a[c] / a_norm * (b[c] / b_norm);
    return cosine >= SAME_SAMPLE;
}

/* Returns each example's place among the rows, or NOT_FOUND. One without an id has only its scores.
 */
static int32 *find_examples(Runtime *runtime, const Labels *labels, const Factor *scores,
                            const Dataset *rows, const Factor *row_scores)
{
    int32 n_rows = rows ? rows->matrix.n_samples : 0, bytes = (int32)sizeof(double) * scores->rank;
    int32 *found = ALLOCATE(runtime, int32, labels->n_examples),
          *by_scores = ALLOCATE(runtime, int32, n_rows);
    NameIndex ids = name_index_create(runtime, rows ? rows->ids : NULL, n_rows);
    Interner *distinct = interner_create(runtime, n_rows);

    for (int32 row = 0; row < n_rows; row++) {
        by_scores[interner_add(distinct, factor_row(row_scores, row), bytes)] = row;
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 j = 0; j < labels->n_examples; j++) {
        int32 equal = interner_find(distinct, factor_row(scores, j), bytes);
        int32 row = labels->example_ids ? name_index_find(&ids, labels->example_ids[j]) : NOT_FOUND;

        found[j] = row != NOT_FOUND && are_alike(factor_row(scores, j), factor_row(row_scores, row),
                                                 scores->rank)
                       ? row
                   : equal != NOT_FOUND ? by_scores[equal]
                                        : NOT_FOUND;
        CHECK_FOR_INTERRUPTS();
    }
    return found;
}

void pass_on_examples(Runtime *runtime, const Factor *heirs, const Dataset *rows,
                      const Factor *scores_before, const Learned *edited, Model *model)
{
    Labels *labels = &model->labels;
    Basis old = basis_unpack(runtime, &labels->example_scores);

    factor_scale(runtime, &old.values, old.scales);

    Factor scores = pass_on_scores(runtime, &old.values, heirs, model->rank);
    Factor anew =
        rows ? score_once(runtime, edited, model->rules.objective, &rows->matrix) : (Factor){0};
    const int32 *found = find_examples(runtime, labels, &old.values, rows, scores_before);

    require_finite_scores(anew.values, (int64)anew.count * anew.stride);
    for (int32 j = 0; j < labels->n_examples; j++) {
        int32 row = found[j], n_heirs = 0;
        int strongest = Max(0, strongest_of(factor_row(&old.values, j), old.values.rank));

        for (int c = 0; c < model->rank; c++)
            n_heirs += factor_get(heirs, strongest, c) != 0;
        if (row != NOT_FOUND)
            memcpy(factor_row(&scores, j), factor_row(&anew, row), sizeof(double) * model->rank);
        else
            labels->are_stale |= n_heirs != 1;
        CHECK_FOR_INTERRUPTS();
    }
    pack_examples(runtime, scores, labels);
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
    if (labels->example_ids)
        labels->example_ids[labels->n_examples] = from->example_ids[number];
    labels->of_examples[labels->n_examples++] = from->of_examples[number];
    CHECK_FOR_INTERRUPTS();
}

static double example_weight(const Labels *labels, int32 number)
{
    return labels->example_weights ? labels->example_weights[number] : 1;
}

/* The most examples that one label may keep, so that all fit in the room. Small labels keep all. */
static int32 fair_quota(const int32 *counts, int32 n_labels, int32 room)
{
    int32 low = 1, high = room;

    while (low < high) {
        int32 middle = high - (high - low) / 2;
        int64 total = 0;

        for (int32 label = 0; label < n_labels; label++)
            total += Min(counts[label], middle);
        if (total <= room)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Where there are more examples than room, the oldest of the largest labels go. */
static void evict_examples(Runtime *runtime, Labels *labels, Factor *scores, int32 room)
{
    int32 *counts = ALLOCATE(runtime, int32, labels->n_names + 1) - NO_LABEL;

    for (int32 j = 0; j < labels->n_examples; j++)
        counts[labels->of_examples[j]]++;

    int32 quota = fair_quota(counts + NO_LABEL, labels->n_names + 1, room);

    for (int32 j = 0; j < labels->n_examples; j++)
        if (counts[labels->of_examples[j]]-- > quota)
            memset(factor_row(scores, j), 0, sizeof(double) * scores->rank);
    drop_silent_examples(labels, scores);
}

void add_examples(Runtime *runtime, const Dataset *dataset, const Learned *learned, double decay,
                  Model *model)
{
    const Labels old = model->labels;
    Model fresh = {.rules = model->rules,
                   .labels = outline_labels(runtime, dataset, true, old.example_ids)};

    if (fresh.labels.n_examples > 0)
        score_examples(runtime, dataset, learned, (Factor){0}, &fresh);

    int32 count = old.n_examples + fresh.labels.n_examples;
    NameIndex renewed = name_index_create(runtime, dataset->ids, dataset->matrix.n_samples);
    Factor scores = factor_create(runtime, count, model->rank, DOUBLE);
    Labels *labels = &model->labels;
    bool has_weights = old.example_weights || fresh.labels.example_weights || decay < 1;

    labels->n_examples = 0;
    labels->example_ids = old.example_ids ? ALLOCATE(runtime, const char *, count) : NULL;
    labels->of_examples = ALLOCATE(runtime, int32, count);
    labels->example_weights = has_weights ? ALLOCATE(runtime, double, count) : NULL;
    for (int32 j = 0; j < old.n_examples; j++) {
        int32 again = old.example_ids ? name_index_find(&renewed, old.example_ids[j]) : NOT_FOUND;
        double weight = decay * example_weight(&old, j);

        if ((again == NOT_FOUND || !is_example(dataset, again)) &&
            (decay == 1 || weight >= FORGOTTEN_WEIGHT * weight_unit(model)))
            append_example(labels, &scores, &old, j, weight);
    }
    for (int32 j = 0; j < fresh.labels.n_examples; j++)
        append_example(labels, &scores, &fresh.labels, j, example_weight(&fresh.labels, j));
    scores.count = labels->n_examples;
    evict_examples(runtime, labels, &scores, Max(old.n_examples, MANY_EXAMPLES));
    pack_examples(runtime, scores, labels);
}
