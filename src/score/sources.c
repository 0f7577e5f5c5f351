#include "postgres.h"

#include <math.h>

#include "input/known_features.h"
#include "score/samples.h"
#include "score/sources.h"
#include "util/utf8.h"

/* Number columns go by name where the model has names, so their order does not matter. */
static void select_columns(Runtime *runtime, OpenModel *open, Layout *layout)
{
    const Model *model = open->model;
    Column *selected = ALLOCATE(runtime, Column, model->n_features);

    for (int i = 0; i < layout->n_values; i++) {
        const char *name = to_utf8(layout->values[i].name);
        int32 feature = name_index_find(&model_features(open)->index, name);

        if (feature != NOT_FOUND && selected[feature].name)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("source has two columns named \"%s\"", layout->values[i].name),
                    errhint("Leave one of them out."));
        if (feature != NOT_FOUND)
            selected[feature] = layout->values[i];
    }
    for (int32 feature = 0; feature < model->n_features; feature++)
        if (!selected[feature].name)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("source has no column for the model's feature \"%s\"",
                           from_utf8(model->feature_names[feature])),
                    errhint("Name the columns as in the fit, or give one array in their order."));
    layout->values = selected;
    layout->n_values = model->n_features;
}

SourceScoring source_scoring_begin(OpenModel *open, Source *source, int wanted)
{
    const Model *model = open->model;

    progress_begin(&open->job->progress, false);

    
    Layout layout = layout_of(source->columns, &model->rules);

    if (layout.kind != (Kind)model->kind)
        refuse_kind(model, psprintf("a %s source", kind_names[layout.kind]));
    if (layout.form == FORM_NUMBERS && model->feature_names)
        select_columns(&open->job->runtime, open, &layout);
    if (!(wanted & WITH_LABELS))
        layout.label.index = NO_COLUMN;
    if (!(wanted & WITH_WEIGHTS))
        layout.weight.index = NO_COLUMN;
    check_weight_column(&layout);
    layout.keeps_texts = wanted & WITH_TEXTS && layout.form == FORM_TEXT;
    layout.has_label_sets = decides_by_margins(&model->basis.decision) && label_is_array(&layout);
    return (SourceScoring){open, source, layout};
}

Dataset source_read_whole(const SourceScoring *scoring)
{
    OpenModel *open = scoring->open;
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    const Layout *layout = &scoring->layout;
    const TextRules *rules = &model->rules.text;
    Vocabulary *words =
        layout->kind == KIND_DOCUMENT
            ? vocabulary_create(open->job, layout, rules, &model_features(open)->index)
            : NULL;
    Dataset dataset = reading_end(read_source(scoring->source, layout, rules, words), 1);

    check_shape(model, &dataset.shape, "each sample of the source");
    (void)dataset_conform(runtime, &dataset, model_features(open), &model->rules);
    if (words)
        lexicon_release(words->lexicon);
    return dataset;
}

void source_scoring_run(const SourceScoring *scoring, void (*handler)(void *argument, const ScoredBatch *batch), void *argument)
{
    OpenModel *open = scoring->open;
    Runtime *runtime = &open->job->runtime;
    Dataset dataset = source_read_whole(scoring);

    runtime->report(runtime, PHASE_PROJECTING, 0, NAN);
    handler(argument,
            &(ScoredBatch){runtime, &dataset, model_project(open, &dataset.matrix, false).scores});
}

static void keep_scores(void *result, const ScoredBatch *batch)
{
    *(ScoredSource *)result = (ScoredSource){batch->dataset->ids, batch->scores};
}

ScoredSource project_source(OpenModel *open, const char *source)
{
    SourceScoring scoring = source_scoring_begin(open, source_prepare(open->job, source), 0);
    ScoredSource result;

    source_scoring_run(&scoring, keep_scores, &result);
    return result;
}
