#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "core/data/subsets.h"
#include "input/reading.h"
#include "model/titles.h"
#include "score/samples.h"
#include "score/themes/phrases.h"
#include "train/titling.h"
#include "util/arena.h"
#include "util/utf8.h"

bool wants_titles(const MethodSpec *method, const Layout *layout)
{
    return method->family->has_topics && reads_text(layout);
}

/* The starts last through a whole scan, and so get only this part of its memory. */
#define PART_OF_MEMORY 64

Strings starts_for_titles(Job *job, const TextSample *sample)
{
    Strings starts = {0, ALLOCATE(&job->runtime, const char *, sample->count)};
    Arena copies = {0};

    for (size_t bytes = 0; starts.count < sample->count && bytes < job->heap.limit / PART_OF_MEMORY;
         starts.count++) {
        const char *whole = sample->items[starts.count].text;
        char *utf8 = pnstrdup(
            whole, pg_encoding_mbcliplen(PG_UTF8, whole, (int)strlen(whole), KEPT_TEXT_BYTES));
        const char *start = from_utf8(utf8);

        starts.items[starts.count] =
            arena_copy_string(&job->runtime, &copies, start, strlen(start));
        bytes += strlen(start) + sizeof(Sample);
        pfree(utf8);
    }
    return starts;
}

/* Deals the samples that have their texts out to their components. */
static void add_texts(OpenModel *open, const Dataset *dataset, Theme *themes)
{
    Runtime *runtime = &open->job->runtime;
    bool *has_text = ALLOCATE(runtime, bool, dataset->matrix.n_samples);

    for (int32 j = 0; j < dataset->matrix.n_samples; j++)
        has_text[j] = dataset->texts[j] && sample_weight(&dataset->matrix, j) > 0;

    Matrix matrix = matrix_select(runtime, &dataset->matrix, has_text);
    Scores scores = model_score(open, &matrix, false);

    for (int32 j = 0, row = 0; j < dataset->matrix.n_samples; j++) {
        int c = has_text[j] ? scores_strongest(&scores, row++) : -1;

        if (c >= 0)
            theme_add(runtime, &themes[c], dataset, j, 0);
        CHECK_FOR_INTERRUPTS();
    }
}

/* Reads the texts as the rows of a source. */
static Dataset read_texts(OpenModel *open, Strings texts)
{
    const Rules *rules = &open->model->rules;
    TupleDesc columns = CreateTemplateTupleDesc(2);

    TupleDescInitEntry(columns, 1, "id", INT4OID, -1, 0);
    TupleDescInitEntry(columns, 2, "body", TEXTOID, -1, 0);

    Layout layout = layout_of(columns, NULL);
    Reading *reading = reading_begin(
        open->job, &layout, &rules->text,
        vocabulary_create(open->job, &layout, &rules->text, &model_features(open)->index));

    for (int32 j = 0; j < texts.count; j++)
        reading_add(reading, (Datum[]){Int32GetDatum(j), CStringGetTextDatum(texts.items[j])},
                    (bool[2]){0});

    Dataset dataset = reading_end(reading, 1);

    dataset_conform(&open->job->runtime, &dataset, model_features(open), rules);
    dataset.texts = texts.items;
    return dataset;
}

static void give_titles(Job *job, Model *model, const Dataset *dataset, Strings others,
                        bool keeps_all)
{
    Job *part = job_create_part(job);
    MemoryContext caller = MemoryContextSwitchTo(part->heap.context);
    OpenModel *open = model_open_trained(part, *model);
    Dataset texts = dataset->texts ? *dataset : read_texts(open, others);
    int rank = shown_rank(model);
    Theme *themes = themes_create(&part->runtime, rank, 0);
    Interner *taken = interner_create(&part->runtime, rank);

    add_texts(open, &texts, themes);
    for (int c = 0; c < rank; c++)
        themes[c].title = model->components[c].title;
    find_phrases(part, &model->rules.text, themes, rank, rank, MOST_TITLE_PHRASES);
    for (int c = 0; c < rank; c++) {
        if (keeps_all)
            themes[c].title = model->components[c].title;
        if (themes[c].title)
            (void)interner_add_string(taken, themes[c].title);
    }
    for (int c = 0; c < rank; c++) {
        if (!themes[c].title && themes[c].phrases)
            (void)interner_add_string(
                taken, themes[c].title = join_phrases(taken, themes[c].phrases, TITLE_WORDS));
        model->components[c].title =
            themes[c].title ? *copy_strings(&job->runtime, &themes[c].title, 1) : NULL;
    }
    MemoryContextSwitchTo(caller);
    job_delete(part);
}

void title_components(Job *job, Model *model, const Dataset *dataset, Strings others)
{
    if (dataset->texts || others.count > 0)
        give_titles(job, model, dataset, others, false);
    for (int c = 0; !family_of(model)->has_topics && c < model->rank; c++)
        model->components[c].title = NULL;
}

void title_untitled(Job *job, Model *model, const Dataset *dataset)
{
    if (dataset->texts)
        give_titles(job, model, dataset, (Strings){0}, true);
}

static int first_phrase_length(const char *title)
{
    const char *joint = strstr(title, TITLE_JOINT);

    return (int)(joint ? joint - title : (ptrdiff_t)strlen(title));
}

const char *joint_title(const char *larger, const char *smaller)
{
    if (!larger || !smaller)
        return NULL;

    int length = first_phrase_length(larger), other = first_phrase_length(smaller);

    if (length == other && strncmp(larger, smaller, length) == 0)
        return larger;
    return psprintf("%.*s" TITLE_JOINT "%.*s", length, larger, other, smaller);
}
