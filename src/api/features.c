/* A model's features by themselves: vocabulary, similar_features and recommend. */
#include "postgres.h"

#include "api/call.h"
#include "api/feature_cells.h"
#include "input/text/lexicon.h"
#include "score/counts.h"
#include "score/recommending.h"

SQL_FUNCTION(nnmf_vocabulary)
{
    OpenModel *open = model_argument(
        job, fcinfo, 0, SECTION(RULES) | SECTION(FEATURES) | SECTION(SPELLINGS) | SECTION(SOURCE));
    const Model *model = open->model;
    const double *counts = model_sample_counts(open).counts;
    Rows rows = rows_begin(job, fcinfo);

    for (int32 i = 0; i < model->n_features; i++)
        ADD_ROW(&rows, text_cell(feature_name(model, i)), text_cell(feature_display(model, i)),
                counts ? bigint_cell(llround(fmin(0x1p62, counts[i] / fmin(1, weight_unit(model)))))
                       : NULL_CELL,
                has_idf(&model->rules.input) ? float_cell(model->idf[i]) : NULL_CELL);
    return rows_end(&rows);
}

static Ranking top_argument(Job *job, FunctionCallInfo fcinfo, const Model *model)
{
    return ranking_create(&job->runtime,
                          smaller(count_argument(fcinfo, 2, "top", 0), model->n_features));
}

static Datum ranked_rows(Job *job, FunctionCallInfo fcinfo, const Model *model, Ranking *best)
{
    Rows rows = rows_begin(job, fcinfo);

    ranking_sort(best);
    for (const Ranked *each = best->items; each < best->items + best->count; each++)
        ADD_ROW(&rows, text_cell(feature_name(model, each->index)),
                text_cell(feature_display(model, each->index)), float_cell(each->value));
    return rows_end(&rows);
}

/* A dense model's features may have only their positions as names. */
static List *features_argument(OpenModel *open, const char *words)
{
    const Model *model = open->model;
    char *end;
    long position = strtol(words, &end, 10);

    if (!model->feature_names)
        return *end == '\0' && position >= 1 && position <= model->n_features
                   ? list_make1_int((int)position - 1)
                   : NIL;
    return find_features(
        has_text(&model->rules.input) ? lexicon_create(open->job, &model->rules.text, false) : NULL,
        &model_features(open)->index, to_utf8(words));
}

SQL_FUNCTION(nnmf_similar_features)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS | SECTION(SPELLINGS));
    Ranking best = top_argument(job, fcinfo, open->model);

    rank_similar_features(open, features_argument(open, text_argument(fcinfo, 1)), &best);
    return ranked_rows(job, fcinfo, open->model, &best);
}

SQL_FUNCTION(nnmf_recommend)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS | SECTION(SPELLINGS));
    Ranking best = top_argument(job, fcinfo, open->model);

    require_reconstruction(open->model, "recommend");

    Matrix single = sample_argument(open, fcinfo);

    rank_recommendations(open, &single, &best);
    return ranked_rows(job, fcinfo, open->model, &best);
}
