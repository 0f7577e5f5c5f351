/* evaluate: precision and recall by label. */
#include "postgres.h"

#include "api/call.h"
#include "score/evaluation.h"

static NullableDatum ratio_cell(int64 part, int64 whole)
{
    return whole > 0 ? float_cell((double)part / (double)whole) : NULL_CELL;
}

static void add_agreement(const Rows *rows, const char *label, int64 samples, Agreement counts)
{
    ADD_ROW(rows, text_cell(label), bigint_cell(samples),
            ratio_cell(counts.right, counts.predicted), ratio_cell(counts.right, counts.actual),
            ratio_cell(2 * counts.right, counts.actual + counts.predicted));
}

/* The model's labels keep their order, and those that it does not know follow. */
static int32 *order_labels(Runtime *runtime, const Interner *labels, int32 n_known)
{
    int32 count = interner_count(labels), *order = ALLOCATE(runtime, int32, count);
    const char **unknown = ALLOCATE(runtime, const char *, count - n_known);

    for (int32 i = n_known; i < count; i++)
        unknown[i - n_known] = interner_key(labels, i);

    const int32 *positions =
        keys_sort_spelled(runtime, unknown, count - n_known, InvalidOid).positions;

    for (int32 i = 0; i < count; i++)
        order[i < n_known ? i : n_known + positions[i - n_known]] = i;
    return order;
}

SQL_FUNCTION(nnmf_evaluate)
{
    if (PG_ARGISNULL(0))
        return no_rows(job, fcinfo);

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    SourceScoring scoring =
        source_scoring_begin(open, source_argument(job, fcinfo, 1), WITH_LABELS);
    Evaluation evaluation = evaluation_create(open, &scoring);

    source_scoring_run(&scoring, evaluation_add, &evaluation);

    const int32 *order =
        order_labels(&job->runtime, evaluation.labels, open->model->labels.n_names);
    Rows rows = rows_begin(job, fcinfo);

    for (int32 i = 0; i < interner_count(evaluation.labels); i++) {
        Agreement counts = evaluation.by_label[order[i]];

        if (counts.actual + counts.predicted > 0)
            add_agreement(&rows, interner_key(evaluation.labels, order[i]), counts.actual, counts);
    }
    add_agreement(&rows, NULL, evaluation.n_samples, evaluation.total);
    return rows_end(&rows);
}
