/* Applying a model: scores, project, assign, explain, features, reconstruct, residual and
 * similarity. */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "api/feature_cells.h"
#include "api/ids.h"
#include "score/sources.h"

/* A sample's scores as users get them. Those of topics are shares, and lowered as shares are. */
static void show_scores(const Scores *scores, int64 sample, double *shown)
{
    double strengths[MAX_RANK];
    bool has_topics = scores->scorer->learned.family->has_topics;

    if (has_topics)
        scores_strengths(scores, sample, strengths);
    memcpy(shown, has_topics ? strengths : factor_row(&scores->values, sample),
           sizeof(double) * scores_shown(scores));
}

static const void *scores_of_batch(void *argument, const ScoredBatch *batch)
{
    int64 rank = scores_shown(&batch->scores);
    double *unpadded = ALLOCATE(batch->runtime, double, rank * batch->scores.values.count);

    for (int64 j = 0; j < batch->scores.values.count; j++)
        show_scores(&batch->scores, j, unpadded + j * rank);
    return unpadded;
}

/* Also scores_as, which differs only in the type that it declares. */
SQL_FUNCTION(nnmf_scores)
{
    if (PG_ARGISNULL(0))
        return no_rows(job, fcinfo);

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    SourceScoring scoring = source_scoring_begin(open, source_argument(job, fcinfo, 1), 0);
    double scores[MAX_RANK];
    IdSort sorted = source_scoring_sort(&scoring, scores_of_batch, NULL,
                                        sizeof(double) * shown_rank(open->model));
    IdRows out = id_rows_begin(job, fcinfo);

    for (const char *id; (id = id_sort_next(&sorted, scores));)
        for (int c = 0; c < shown_rank(open->model); c++)
            ADD_ROW(&out.rows, id_cell(&out, id), int_cell(c + 1), float_cell(scores[c]));
    return id_rows_end(&out);
}

SQL_FUNCTION(nnmf_project)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    Scores scores = score_argument(open, fcinfo);
    double shown[MAX_RANK];

    show_scores(&scores, 0, shown);
    return doubles_to_array(shown, 1, &(int){shown_rank(open->model)});
}

SQL_FUNCTION(nnmf_assign)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    Scores scores = score_argument(open, fcinfo);
    int strongest = scores_strongest(&scores, 0);

    if (strongest < 0)
        PG_RETURN_NULL();
    PG_RETURN_INT32(strongest + 1);
}

/* The most features that explain lists for a component. */
#define EXPLAINING_FEATURES 10

/* For each of the sample's features, how much a unit of it speaks for each component. */
static Factor telling_weights(Runtime *runtime, const Model *model, const Matrix *single,
                              const Scores *scores)
{
    const Sample *sample = single->samples;
    Learned rows = {family_of(model),
                    {factor_create(runtime, sample->count + single->n_tail, model->rank, DOUBLE),
                     model->basis.scales},
                    model->state};

    for (int32 i = 0; i < sample_length(sample); i++) {
        packed_row(&model->basis, sample_entry(sample, i, model->n_features).index,
                   factor_row(&rows.basis.values, i));
        CHECK_FOR_INTERRUPTS();
    }
    if (rows.family->explain)
        rows.family->explain(runtime, &rows, scores->values.values);
    return rows.basis.values;
}

SQL_FUNCTION(nnmf_explain)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS | SECTION(SPELLINGS));
    const Model *model = open->model;
    Ranking strongest =
        ranking_create(&job->runtime, smaller(count_argument(fcinfo, 2, "top", 0), model->rank));
    Ranking drivers = ranking_create(&job->runtime, EXPLAINING_FEATURES);
    Matrix matrix = sample_argument(open, fcinfo);
    Scores scores = model_score(open, &matrix, false);
    Factor weights = telling_weights(&job->runtime, model, &matrix, &scores);
    bool has_probabilities = family_of(model)->has_probabilities;
    double total = 0, strengths[MAX_RANK];

    scores_strengths(&scores, 0, strengths);
    for (int c = 0; c < model->rank; c++) {
        total += strengths[c];
        if (strengths[c] > 0 && c < shown_rank(model))
            ranking_offer(&strongest, strengths[c], c);
    }
    ranking_sort(&strongest);

    Rows rows = rows_begin(job, fcinfo);

    for (const Ranked *next = strongest.items; next < strongest.items + strongest.count; next++) {
        for (int32 i = 0; i < sample_length(matrix.samples); i++) {
            Entry entry = sample_entry(matrix.samples, i, model->n_features);
            double pull = entry.value * factor_get(&weights, i, next->index);

            if (pull > 0 && !feature_is_mute(model, entry.index))
                ranking_offer(&drivers, pull, entry.index);
        }
        ADD_ROW(&rows, int_cell(next->index + 1),
                float_cell(has_probabilities ? next->value : next->value / total),
                ranked_features_cell(model, &drivers));
    }
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_features)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS | SECTION(SPELLINGS));
    const Sample *sample = sample_argument(open, fcinfo).samples;
    Rows rows = rows_begin(job, fcinfo);

    for (int32 i = 0; i < sample_length(sample); i++) {
        Entry entry = sample_entry(sample, i, open->model->n_features);
        int32 feature = entry.index;

        if (entry.value != 0)
            ADD_ROW(&rows, text_cell(feature_name(open->model, feature)), float_cell(entry.value),
                    text_cell(feature_display(open->model, feature)),
                    position_cell(open->model, feature));
    }
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_reconstruct)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    const Model *model = open->model;
    ArrayType *array = PG_GETARG_ARRAYTYPE_P(1);
    int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));

    require_reconstruction(model, "reconstruct");
    if (!is_dense(&model->rules.input))
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("reconstruct needs a dense model, not a %s one",
                   input_kind_name(&model->rules.input)),
            errhint("Join nnmf.basis() with the scores, and add up weight * score by feature."));
    if (count != shown_rank(model))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("there are %d scores, but the model has rank %d", count, shown_rank(model)),
                errhint("Give one score for each component, as nnmf.project() returns them."));

    const Basis *basis = model_unpacked(open).basis;
    const double *scores = finite_elements(&job->runtime, array, "scores");
    double *values = ALLOCATE(&job->runtime, double, model->n_features);

    for (int32 i = 0; i < model->n_features; i++) {
        for (int c = 0; c < count; c++)
            values[i] += basis_weight(basis, i, c) * scores[c];
        /* Scaled columns go back to their own units. */
        if (model->idf && !has_idf(&model->rules.input))
            values[i] /= model->idf[i];
        CHECK_FOR_INTERRUPTS();
    }
    return doubles_to_array(values, model_shape(model)->n_dimensions, model_shape(model)->lengths);
}

SQL_FUNCTION(nnmf_residual)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    Matrix single = sample_argument(open, fcinfo);
    double norm = sample_norm(single.samples);

    require_reconstruction(open->model, "residual");
    if (norm == 0 && single.samples->unknown == 0)
        PG_RETURN_NULL();
    if (norm == 0)
        PG_RETURN_FLOAT8(1);

    double residual = model_score(open, &single, true).errors[0] / norm;

    /* Under least squares, only rounding can do worse than scores of zero. */
    residual = open->model->rules.objective.loss == LOSS_KL ? residual : fmin(1, residual);
    if (open->model->rules.text.reader >= 3 && has_text(&open->model->rules.input) && residual < 1)
        residual = sqrt(residual * residual + single.samples->unknown * (1 - residual * residual));
    PG_RETURN_FLOAT8(residual);
}

SQL_FUNCTION(nnmf_similarity)
{
    ArrayType *a = PG_GETARG_ARRAYTYPE_P(0), *b = PG_GETARG_ARRAYTYPE_P(1);
    int32 count = ArrayGetNItems(ARR_NDIM(a), ARR_DIMS(a));
    int32 other_count = ArrayGetNItems(ARR_NDIM(b), ARR_DIMS(b));

    if (count != other_count)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("array \"a\" has %d values, but \"b\" has %d", count, other_count),
                errhint("Compare projections by the same model."));

    const double *x = finite_elements(&job->runtime, a, "a");
    const double *y = finite_elements(&job->runtime, b, "b");
    double x_norm = vector_norm(x, count), y_norm = vector_norm(y, count);
    double xy = 0, xx = 0, yy = 0;

    if (x_norm == 0 || y_norm == 0)
        PG_RETURN_NULL();
    /* Scaling avoids overflow, and normalising again gives exactly 1 for equal arrays. */
    for (int32 i = 0; i < count; i++) {
        double u = x[i] / x_norm, v = y[i] / y_norm;

        xy += u * v;
        xx += u * u;
        yy += v * v;
    }
    PG_RETURN_FLOAT8(fmax(-1, fmin(1, xy / sqrt(xx * yy))));
}
