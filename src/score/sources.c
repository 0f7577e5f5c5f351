#include "postgres.h"

#include <math.h>

#include "input/batching.h"
#include "input/known_features.h"
#include "model/overflow.h"
#include "score/samples.h"
#include "score/sources.h"
#include "util/utf8.h"

/* Number columns go by name where the model has names, so their order does not matter. */
static void select_columns(Runtime *runtime, OpenModel *open, BlockColumns *block)
{
    const Model *model = open->model;
    Column *selected = ALLOCATE(runtime, Column, model->n_features);

    for (int i = 0; i < block->n_columns; i++) {
        const char *name = to_utf8(block->columns[i].name);
        int32 feature = name_index_find(&model_features(open)->index, name);

        if (feature != NOT_FOUND && selected[feature].name)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("source has two columns named \"%s\"", block->columns[i].name),
                    errhint("Leave one of them out."));
        if (feature != NOT_FOUND)
            selected[feature] = block->columns[i];
    }
    for (int32 feature = 0; feature < model->n_features; feature++)
        if (!selected[feature].name)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("source has no column for the model's feature \"%s\"",
                           from_utf8(model->feature_names[feature])),
                    errhint("Name the columns as in the fit, or give one array in their order."));
    block->columns = selected;
    block->n_columns = model->n_features;
}

SourceScoring source_scoring_begin(OpenModel *open, Source *source, int wanted)
{
    return source_scoring_with_facets(open, source, wanted, (const char *[N_FACETS]){0});
}

SourceScoring source_scoring_with_facets(OpenModel *open, Source *source, int wanted,
                                         const char *const names[N_FACETS])
{
    const Model *model = open->model;

    progress_begin(&open->job->progress, false);

    Layout layout = layout_with_facets(source->columns, &model->rules, names);

    if (!inputs_are_alike(&layout.input, &model->rules.input) ||
        layout.input.count != model->rules.input.count)
        refuse_kind(model, psprintf("a %s source", input_kind_name(&layout.input)));
    if (layout.blocks->form == FORM_NUMBERS && model->feature_names)
        select_columns(&open->job->runtime, open, layout.blocks);
    if (!(wanted & WITH_LABELS))
        layout.label.index = NO_COLUMN;
    if (!(wanted & WITH_WEIGHTS))
        layout.weight.index = NO_COLUMN;
    check_weight_column(&layout);
    layout.keeps_texts = wanted & WITH_TEXTS && reads_text(&layout) ? KEEPS_STARTS : KEEPS_NO_TEXTS;
    layout.has_label_sets = family_of(model)->has_label_sets && label_is_array(&layout);
    return (SourceScoring){open, source, layout};
}

Dataset source_read_whole(const SourceScoring *scoring)
{
    OpenModel *open = scoring->open;
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    const Layout *layout = &scoring->layout;
    const TextRules *rules = &model->rules.text;
    Vocabulary *words = has_text(&layout->input) ? vocabulary_create(open->job, layout, rules,
                                                                     &model_features(open)->index)
                                                 : NULL;
    Dataset dataset = reading_end(read_source(scoring->source, layout, rules, words), 1);

    check_shape(model, &dataset.shape, "each sample of the source");
    dataset_conform(runtime, &dataset, model_features(open), &model->rules);
    if (words)
        lexicon_release(words->lexicon);
    return dataset;
}

/* What a sample needs beside its scores: its vote, or its set of labels. */
#define BYTES_PER_RESULT 64

typedef struct BatchScoring {
    const SourceScoring *scoring;
    ResultsHandler handler;
    void *argument;
    IdSort sort;
    Batching *batching;
    int64 n_samples;
    bool is_grouped; /* by id */
} BatchScoring;

static void score_batch(void *argument, Job *batch, Dataset *dataset)
{
    BatchScoring *self = argument;
    OpenModel *open = self->scoring->open;
    Runtime *runtime = &batch->runtime;

    check_shape(open->model, &dataset->shape, "each sample of the source");
    dataset_conform(runtime, dataset, model_features(open), &open->model->rules);

    Scores scores =
        score_finitely(runtime, model_scorer(open), (ProjectionRequest){&dataset->matrix});
    const char *results = self->handler(self->argument, &(ScoredBatch){runtime, dataset, scores});

    for (int32 j = 0; j < scores.values.count; j++)
        id_sort_add(&self->sort, dataset->ids[j],
                    results ? results + j * self->sort.result_bytes : NULL);
    progress_samples(&open->job->progress, self->n_samples += scores.values.count);
}

/* Stops the source at the first full batch if its rows may not be grouped by id. */
static void score_row(void *argument, const Datum *values, const bool *nulls)
{
    BatchScoring *self = argument;

    batching_add(self->batching, values, nulls);
    if (!self->is_grouped && batching_is_full(self->batching))
        self->scoring->source->is_stopped = true;
}

static void score_rows(BatchScoring *self, const Source *source)
{
    OpenModel *open = self->scoring->open;
    Job *work = job_create_part(open->job);

    self->batching = batching_create(
        work, (BatchPlan){.layout = &self->scoring->layout,
                          .text = &open->model->rules.text,
                          .known = &model_features(open)->index,
                          .bytes_per_sample =
                              BYTES_PER_RESULT +
                              sizeof(float) * tail_width(&open->model->rules.input, KIND_NUMBER) +
                              2 * sizeof(double) * padded_rank(open->model->rank, DOUBLE),
                          .most_bytes = SIZE_MAX,
                          .workers = work->runtime.workers,
                          .handler = score_batch,
                          .argument = self});
    source_scan(source, NULL, score_row, self);
    if (!source->is_stopped)
        batching_flush(self->batching);
    job_delete(work);
}

IdSort source_scoring_sort(const SourceScoring *scoring, ResultsHandler handler, void *argument,
                           size_t result_bytes)
{
    Job *job = scoring->open->job;
    Source *source = scoring->source;
    BatchScoring self = {scoring, handler, argument,
                         id_sort_begin(job, scoring->layout.id.type, result_bytes),
                         .is_grouped = !is_term_table(&scoring->layout)};

    job->runtime.report(&job->runtime, PHASE_READING, 0, NAN);
    score_rows(&self, source);

    /* Sorting a term table takes longer than scoring it, so only one that outgrows a batch is. */
    if (source->is_stopped) {
        Source *sorted = source_derive(
            job,
            psprintf("SELECT * FROM %s %s", source_subquery(source), source_order_by_id(source)),
            false);

        require_same_columns(source->columns, sorted->columns);
        self.is_grouped = true;
        score_rows(&self, sorted);
    }
    return self.sort;
}

typedef struct PlainHandler {
    void (*handle)(void *argument, const ScoredBatch *batch);
    void *argument;
} PlainHandler;

static const void *handle_plainly(void *argument, const ScoredBatch *batch)
{
    const PlainHandler *handler = argument;

    handler->handle(handler->argument, batch);
    return NULL;
}

void source_scoring_run(const SourceScoring *scoring,
                        void (*handler)(void *argument, const ScoredBatch *batch), void *argument)
{
    IdSort ids =
        source_scoring_sort(scoring, handle_plainly, &(PlainHandler){handler, argument}, 0);

    while (id_sort_next(&ids, NULL))
        continue;
}
