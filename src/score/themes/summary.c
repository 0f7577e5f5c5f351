#include "postgres.h"

#include "miscadmin.h"

#include "model/features.h"
#include "score/themes/phrases.h"
#include "score/themes/summary.h"

/* A title has this many phrases, and more if it needs them to differ from another. */
#define TITLE_PHRASES 2
#define MOST_TITLE_PHRASES 4

TopicSummary summary_create(OpenModel *open, int32 top)
{
    Runtime *runtime = &open->job->runtime;
    Unpacked unpacked = model_unpacked(open);

    return (TopicSummary){open, unpacked, top, themes_create(runtime, open->model->rank, top),
                          coherence_create(runtime, unpacked)};
}

/* The cosine with the component, but for its norm, which is the same for all of its members. */
static double typicality(const Basis *basis, const Sample *sample, int component)
{
    double norm = sample_norm(sample), overlap = 0;

    for (int32 i = 0; norm > 0 && i < sample->count; i++)
        overlap += sample_value(sample, i) / norm *
                   factor_get(&basis->values, sample_feature(sample, i), component);
    return overlap;
}

void summary_add(void *summary, const ScoredBatch *batch)
{
    TopicSummary *self = summary;

    for (int32 j = 0; j < batch->scores.values.count; j++) {
        const Sample *sample = &batch->dataset->matrix.samples[j];
        int c = scores_strongest(&batch->scores, j);

        if (c >= 0)
            theme_add(&self->open->job->runtime, &self->themes[c], batch->dataset, j,
                      typicality(self->unpacked.basis, sample, c));
        coherence_add(&self->coherence, sample);
        CHECK_FOR_INTERRUPTS();
    }
}

static List *top_features(const TopicSummary *self, int component, int32 most)
{
    Ranking best =
        ranking_create(&self->open->job->runtime, Min(most, self->unpacked.model->n_features));
    List *features = NIL;

    rank_features(self->unpacked, component, &best);
    ranking_sort(&best);
    for (int32 i = 0; i < best.count; i++)
        features =
            lappend(features, (char *)feature_display(self->unpacked.model, best.items[i].index));
    RELEASE(&self->open->job->runtime, best.items);
    return features;
}

/* Takes a title, and returns false if another component has it. */
static bool claim(Interner *taken, const char *title)
{
    int32 count = interner_count(taken);

    return interner_add_string(taken, title) == count;
}

/* Joins phrases, and at last the component's number, until the title is unlike all others. */
static const char *make_title(Interner *taken, const char *name, const List *phrases, int component)
{
    const char *title = name      ? name
                        : phrases ? linitial(phrases)
                                  : psprintf("component %d", component + 1);

    for (int i = 1; !name && i < Min(list_length(phrases), MOST_TITLE_PHRASES); i++)
        if (i < TITLE_PHRASES || interner_find_string(taken, title) != NOT_FOUND)
            title = psprintf("%s, %s", title, (const char *)list_nth(phrases, i));
    while (!claim(taken, title))
        title = psprintf("%s (%d)", title, component + 1);
    return title;
}

void summary_end(TopicSummary *self)
{
    Runtime *runtime = &self->open->job->runtime;
    const Model *model = self->unpacked.model;
    int32 most = Max(self->top, MOST_TITLE_PHRASES);
    Interner *taken = interner_create(runtime, model->rank);
    bool has_texts = false;

    for (int c = 0; c < model->rank; c++)
        has_texts |= self->themes[c].drawn.count > 0;
    if (has_texts)
        find_phrases(self->open->job, &model->rules.text, self->themes, model->rank, model->rank,
                     most);
    self->titles = ALLOCATE(runtime, const char *, model->rank);
    for (int c = 0; c < model->rank; c++) {
        if (!self->themes[c].phrases)
            self->themes[c].phrases = top_features(self, c, most);
        if (model->components[c].name && claim(taken, model->components[c].name))
            self->titles[c] = model->components[c].name;
    }
    for (int c = 0; c < model->rank; c++) {
        if (!self->titles[c])
            self->titles[c] =
                make_title(taken, model->components[c].name, self->themes[c].phrases, c);
        self->themes[c].phrases = list_truncate(self->themes[c].phrases, self->top);
    }
}
