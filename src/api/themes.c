/* topics, summarize, tree and emerging: what rows are about, in their own words. */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "api/call.h"
#include "core/data/ranking.h"
#include "score/themes/emerging.h"
#include "score/themes/summary.h"
#include "score/themes/tree.h"
#include "train/pipeline.h"

static int32 top_argument(FunctionCallInfo fcinfo, int argument)
{
    int32 top = count_argument(fcinfo, argument, "top", 0);

    if (top > MAX_TOP)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("top can be at most %d", MAX_TOP),
                errhint("To list all of a component's samples, use nnmf.assign()."));
    return top;
}

typedef struct ThemeCells {
    NullableDatum phrases, ids, examples;
} ThemeCells;

static ThemeCells theme_cells(Theme *theme, int32 n_examples, bool has_texts)
{
    int32 count = theme_choose_examples(theme, n_examples), n_phrases = list_length(theme->phrases);
    const char **ids = palloc(sizeof(char *) * count),
               **phrases = palloc(sizeof(char *) * n_phrases);
    Datum *texts = palloc(sizeof(Datum) * count);

    for (int32 i = 0; i < n_phrases; i++)
        phrases[i] = list_nth(theme->phrases, i);
    for (int32 i = 0; i < count; i++) {
        ids[i] = theme->typical.members[i].id;
        texts[i] = has_texts ? example_text(&theme->typical.members[i]) : 0;
    }
    return (ThemeCells){datum_cell(strings_to_array(phrases, n_phrases)),
                        datum_cell(strings_to_array(ids, count)),
                        has_texts ? datum_cell(PointerGetDatum(construct_array(
                                        texts, count, TEXTOID, -1, false, TYPALIGN_INT)))
                                  : NULL_CELL};
}

/* The rows of summarize, by number or with the largest first. */
static Datum summary_rows(FunctionCallInfo fcinfo, OpenModel *open, Source *source, int32 top,
                          bool by_size)
{
    SourceScoring scoring = source_scoring_begin(open, source, WITH_TEXTS);
    TopicSummary summary = summary_create(open, top);
    Ranking order = ranking_create(&open->job->runtime, shown_rank(open->model));

    source_scoring_run(&scoring, summary_add, &summary);
    summary_end(&summary);
    for (int c = 0; c < order.capacity; c++)
        ranking_offer(&order, by_size ? (double)summary.themes[c].n_samples : 0, c);
    ranking_sort(&order);

    Rows rows = rows_begin(open->job, fcinfo);

    for (int place = 0; place < order.count; place++) {
        int c = order.items[place].index;
        ThemeCells own = theme_cells(&summary.themes[c], top, scoring.layout.keeps_texts);

        ADD_ROW(&rows, int_cell(c + 1), text_cell(summary.titles[c]),
                bigint_cell(summary.themes[c].n_samples), own.phrases, own.ids, own.examples,
                measure_cell(coherence_of(&summary.coherence, c)));
    }
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_summarize)
{
    if (PG_ARGISNULL(0))
        return no_rows(job, fcinfo);

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    int32 top = top_argument(fcinfo, 2);

    return summary_rows(fcinfo, open, source_argument(job, fcinfo, 1), top, false);
}

/* As many phrases and examples as summarize gives by default. */
#define TOP_OF_TOPICS 3

SQL_FUNCTION(nnmf_topics)
{
    FitArguments arguments = {!PG_ARGISNULL(1), PG_ARGISNULL(1) ? 0 : PG_GETARG_INT32(1),
                              default_method(FOR_TOPICS)->name, jsonb_argument(fcinfo, 2)};
    Job *fitting = job_create_part(job);
    Source *source = source_argument(fitting, fcinfo, 0);
    FitPlan plan = plan_fit(source, &arguments);

    plan.layout.label.index = NO_COLUMN;

    Datum model = fit_source(source, &plan, NULL);

    job_delete(fitting);
    return summary_rows(fcinfo, model_open(job, model, NULL, SCORING_SECTIONS),
                        source_argument(job, fcinfo, 0), TOP_OF_TOPICS, true);
}

SQL_FUNCTION(nnmf_tree)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SECTION(SUMMARY));
    Tree tree = model_tree(open);
    Rows rows = rows_begin(job, fcinfo);

    for (const TreeNode *node = tree.nodes; node < tree.nodes + tree.count; node++)
        ADD_ROW(&rows, int_cell(node->number), cell_if(node->parent > 0, int_cell(node->parent)),
                cell_if(node->number <= shown_rank(open->model), int_cell(node->number)),
                text_cell(node->title), cell_if(open->model->fitted, float_cell(node->share)));
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_emerging)
{
    if (PG_ARGISNULL(0))
        return no_rows(job, fcinfo);

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    int32 top = top_argument(fcinfo, 2);
    Emerging found = find_emerging(open, source_argument(job, fcinfo, 1), top);
    Rows rows = rows_begin(job, fcinfo);

    for (int t = 0; t < found.count; t++) {
        Theme *theme = &found.themes[t];
        ThemeCells own = theme_cells(theme, EMERGING_EXAMPLES, theme->drawn.count > 0);

        ADD_ROW(&rows, own.phrases, bigint_cell(llround((double)theme->n_samples / found.fraction)),
                float_cell(found.lifts[t]), own.ids, own.examples);
    }
    return rows_end(&rows);
}
