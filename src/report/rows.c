#include "postgres.h"

#include "report/rows.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "input/text/text_sample.h"
#include "report/report.h"

#define EXAMPLES 3
#define STRAYS 6

static void add_strays(Findings *self, const ScoredBatch *batch)
{
    const Dataset *dataset = batch->dataset;

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        if (scores_strongest(&batch->scores, j) < 0) {
            bool is_empty = dataset->texts
                                ? !dataset->texts[j][strspn(dataset->texts[j], " \t\r\n")]
                                : !sample_is_filled(&dataset->matrix.samples[j]);

            self->n_empty += is_empty;
            if (!is_empty)
                picks_offer(self->page->runtime, &self->strays, dataset, j,
                            draw_of(dataset->ids[j], 0));
        }
        CHECK_FOR_INTERRUPTS();
    }
}

static void add_batch(void *argument, const ScoredBatch *batch)
{
    Findings *self = argument;
    const int32 *groups = breakdown_add(&self->breakdown, batch);

    summary_add(&self->summary, batch);
    add_strays(self, batch);
    if (self->facets[FACET_TIME])
        trends_add(&self->trends, batch, groups);
    if (self->evaluation.mistakes)
        evaluation_add(&self->evaluation, batch);
}

char *report_on_rows(OpenModel *open, Source *source, const char *title,
                     const char *const facets[N_FACETS])
{
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    SourceScoring scoring = source_scoring_with_facets(
        open, source, WITH_TEXTS | (model->labels.n_names > 0 ? WITH_LABELS : 0), facets);
    const HtmlPage *page = &(HtmlPage){runtime, model, .html = makeStringInfo()};
    Findings self = {page,
                     facets,
                     scoring.layout.facets[FACET_MEASURE].type == BOOLOID,
                     summary_create(open, EXAMPLES),
                     breakdown_create(runtime, shown_rank(model)),
                     trends_create(open),
                     0,
                     picks_create(runtime, STRAYS)};

    if (has_column(scoring.layout.label)) {
        self.evaluation = evaluation_create(open, &scoring);
        self.evaluation.mistakes = mistakes_create(runtime);
    }
    source_scoring_run(&scoring, add_batch, &self);

    bool evaluates = self.evaluation.n_samples > 0;

    begin_page(page, title       ? title
                     : evaluates ? psprintf("How well %s rows are classified",
                                            spell_count(self.evaluation.n_samples))
                                 : psprintf("What %s rows are about",
                                            spell_count(self.breakdown.n_samples)));
    if (evaluates)
        write_evaluation(page, &self.evaluation);
    /* A classifier's components are its labels, of which only facets have more to tell. */
    if (!evaluates || !model->labels.of_components || facets[FACET_TIME] || facets[FACET_GROUP] ||
        facets[FACET_MEASURE]) {
        summary_end(&self.summary);
        breakdown_end(&self.breakdown);
        trends_end(&self.trends);
        write_topics(&self);
    }
    return end_page(page);
}
