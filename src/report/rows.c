#include "postgres.h"

#include "report/rows.h"

#include "report/report.h"

#define EXAMPLES 3

/* What is gathered in one reading of the source. */
typedef struct Findings {
    int64 n_samples;

    TopicSummary summary;
    Trends trends;
    Evaluation evaluation;
} Findings;

static void add_batch(void *argument, const ScoredBatch *batch)
{
    Findings *self = argument;

    self->n_samples += batch->scores.values.count;
    summary_add(&self->summary, batch);
    if (batch->dataset->days)
        trends_add(&self->trends, batch);
    if (self->evaluation.mistakes)
        evaluation_add(&self->evaluation, batch);
}

char *report_on_rows(OpenModel *open, Source *source, const char *title, const char *time)
{
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    SourceScoring scoring = source_scoring_with_time(
        open, source, WITH_TEXTS | (model->labels.n_names > 0 ? WITH_LABELS : 0), time);
    Findings self = {.summary = summary_create(open, EXAMPLES), .trends = trends_create(open)};
    const HtmlPage *page = &(HtmlPage){runtime, model, .html = makeStringInfo()};

    if (has_column(scoring.layout.label)) {
        self.evaluation = evaluation_create(open, &scoring);
        self.evaluation.mistakes = mistakes_create(runtime);
    }
    source_scoring_run(&scoring, add_batch, &self);

    bool evaluates = self.evaluation.n_samples > 0;

    begin_page(page, title       ? title
                     : evaluates ? psprintf("How well %s rows are classified",
                                            spell_count(self.evaluation.n_samples))
                                 : psprintf("What %s rows are about", spell_count(self.n_samples)));
    if (evaluates)
        write_evaluation(page, &self.evaluation);

    /* A classifier's components are its labels, which have been dealt with unless there are trends.
     */
    if (!evaluates || !model->labels.of_components || time) {
        summary_end(&self.summary);
        trends_end(&self.trends);
        write_topics(page, &self.summary, &self.trends, self.n_samples);
    }
    return end_page(page);
}
