/* Labels for new samples: classify, labels, votes, neighbors and predict. */
#include "postgres.h"

#include <math.h>

#include "api/ids.h"
#include "score/sources.h"
#include "score/voters.h"
#include "train/options/table.h"
#include "util/names.h"

static Metric metric_argument(FunctionCallInfo fcinfo, int argument, const OpenModel *open)
{
    const char *name = text_argument(fcinfo, argument);

    return (Metric)(name ? choice_by_name("metric", option_specs[OPTION_METRIC].choices, name)
                         : open->model->rules.metric);
}

/* Takes the arguments neighbors and metric, from the first on. */
static Voters voters_arguments(FunctionCallInfo fcinfo, int first, OpenModel *open)
{
    Metric metric = metric_argument(fcinfo, first + 1, open);
    int32 neighbors = PG_ARGISNULL(first) ? (int32)open->model->rules.neighbors
                                          : count_argument(fcinfo, first, "neighbors", 0);

    if (open->model->labels.n_names == 0 && (PG_ARGISNULL(first) || neighbors == 0))
        return voters_for_titles(open);
    return model_voters(open, neighbors, metric);
}

static NullableDatum label_cell(const char **names, int32 label)
{
    return label == NO_LABEL ? NULL_CELL : text_cell(names[label]);
}

SQL_FUNCTION(nnmf_classify)
{
    if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
        PG_RETURN_NULL();

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    Voters voters = voters_arguments(fcinfo, 2, open);
    Scores scores = score_argument(open, fcinfo);
    NullableDatum label =
        label_cell(voters.names, find_winners(&job->runtime, &voters, &scores)->label);

    fcinfo->isnull = label.isnull;
    return label.value;
}

SQL_FUNCTION(nnmf_votes)
{
    if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
        return no_rows(job, fcinfo);

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    Voters voters = voters_arguments(fcinfo, 2, open);
    Scores scores = score_argument(open, fcinfo);
    int32 count;
    const Vote *votes = count_votes(&job->runtime, &voters, &scores, &count);
    Rows rows = rows_begin(job, fcinfo);

    for (int32 i = 0; i < count; i++)
        ADD_ROW(&rows, label_cell(voters.names, votes[i].label), float_cell(votes[i].share),
                measure_cell(votes[i].distance));
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_labels)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    const Model *model = open->model;
    double min_share = PG_GETARG_FLOAT8(2);

    if (!(min_share >= 0 && min_share <= 1))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("min_share must be from 0 to 1, not %g", min_share),
                errhint("It is a fraction, such as 0.5."));

    Voters voters = model->labels.n_names == 0
                        ? voters_for_titles(open)
                        : model_voters(open, (int32)model->rules.neighbors, model->rules.metric);
    Scores scores = score_argument(open, fcinfo);
    int32 count, n_chosen = 0;
    const Vote *votes = count_votes(&job->runtime, &voters, &scores, &count);
    const char **names = ALLOCATE(&job->runtime, const char *, count);

    if (vector_norm(scores.values.values, model->rank) == 0)
        PG_RETURN_NULL();
    for (; n_chosen < count && votes[n_chosen].share >= min_share; n_chosen++)
        names[n_chosen] = voters.names[votes[n_chosen].label];
    return strings_to_array(names, n_chosen);
}

static void keep_neighbors(void *argument, const Neighborhood *found, int worker)
{
    Ranking *kept = argument;

    for (kept->count = 0; kept->count < found->count; kept->count++)
        kept->items[kept->count] = found->nearest[kept->count];
}

/* Serves neighbors and neighbors_as, whose arguments top and metric start at next. */
static Datum neighbor_rows(Job *job, FunctionCallInfo fcinfo, int next)
{
    if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
        return no_rows(job, fcinfo);

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS | SECTION(EXAMPLE_IDS));
    const Labels *labels = &open->model->labels;
    int32 top = count_argument(fcinfo, next, "top", 0);
    Metric metric = metric_argument(fcinfo, next + 1, open);

    require_examples(open->model);
    if (!labels->example_ids)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the model does not store the ids of its samples"),
                errhint("Fit it with the option \"neighbors\": 10. Whoever may score by it can "
                        "then list them."));

    Scores scores = score_argument(open, fcinfo);
    Ranking nearest = ranking_create(&job->runtime, Min(top, labels->n_examples));

    if (top > 0)
        neighbors_find(&job->runtime,
                       &(NeighborSearch){model_neighbors(open, metric), &scores.values, top,
                                         .handler = keep_neighbors, .argument = &nearest});

    IdRows out = id_rows_begin(job, fcinfo);

    for (const Ranked *each = nearest.items; each < nearest.items + nearest.count; each++)
        ADD_ROW(&out.rows, id_cell(&out, labels->example_ids[each->index]),
                label_cell(labels->names, labels->of_examples[each->index]),
                float_cell(each->value));
    return id_rows_end(&out);
}

SQL_FUNCTION(nnmf_neighbors)
{
    return neighbor_rows(job, fcinfo, 2);
}

SQL_FUNCTION(nnmf_neighbors_as)
{
    return neighbor_rows(job, fcinfo, 3);
}

static const void *winners_of_batch(void *voters, const ScoredBatch *batch)
{
    return find_winners(batch->runtime, voters, &batch->scores);
}

/* Serves predict and predict_as, whose arguments neighbors and metric start at next. */
static Datum prediction_rows(Job *job, FunctionCallInfo fcinfo, int next)
{
    if (PG_ARGISNULL(0))
        return no_rows(job, fcinfo);

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    Voters voters = voters_arguments(fcinfo, next, open);
    SourceScoring scoring = source_scoring_begin(open, source_argument(job, fcinfo, 1), 0);
    Vote winner;
    IdSort sorted = source_scoring_sort(&scoring, winners_of_batch, &voters, sizeof(winner));
    IdRows out = id_rows_begin(job, fcinfo);

    for (const char *id; (id = id_sort_next(&sorted, &winner));)
        ADD_ROW(&out.rows, id_cell(&out, id), label_cell(voters.names, winner.label),
                cell_if(winner.label != NO_LABEL, float_cell(winner.share)));
    return id_rows_end(&out);
}

SQL_FUNCTION(nnmf_predict)
{
    return prediction_rows(job, fcinfo, 2);
}

SQL_FUNCTION(nnmf_predict_as)
{
    return prediction_rows(job, fcinfo, 3);
}
