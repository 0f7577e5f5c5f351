#include "postgres.h"

#include "miscadmin.h"

#include "model/titles.h"
#include "score/themes/phrases.h"
#include "score/themes/summary.h"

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

    for (int32 i = 0; norm > 0 && i < sample_length(sample); i++) {
        Entry entry = sample_entry(sample, i, basis->values.count);

        overlap += entry.value / norm * factor_get(&basis->values, entry.index, component);
    }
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

void summary_end(TopicSummary *self)
{
    const Model *model = self->unpacked.model;
    int rank = shown_rank(model);
    bool has_texts = false;

    for (int c = 0; c < rank; c++)
        has_texts |= self->themes[c].drawn.count > 0;
    if (has_texts)
        find_phrases(self->open->job, &model->rules.text, self->themes, rank, rank, self->top);
    for (int c = 0; c < rank; c++)
        if (!self->themes[c].phrases)
            self->themes[c].phrases =
                top_spellings(&self->open->job->runtime, self->unpacked, c, self->top);
    self->titles = model_titles(self->open);
}
