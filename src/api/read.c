/* Reading a model: info, basis, components, history and with_name. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "api/feature_cells.h"
#include "train/edits.h"

static NullableDatum shape_cell(const Shape *shape)
{
    Datum lengths[MAXDIM];

    if (shape->n_dimensions == 0)
        return NULL_CELL;
    for (int d = 0; d < shape->n_dimensions; d++)
        lengths[d] = Int32GetDatum(shape->lengths[d]);
    return datum_cell(PointerGetDatum(
        construct_array(lengths, shape->n_dimensions, INT4OID, sizeof(int32), true, TYPALIGN_INT)));
}

SQL_FUNCTION(nnmf_info)
{
    const OpenModel *open = model_argument(job, fcinfo, 0, SECTION(SUMMARY));
    const Model *model = open->model;
    const FitFacts *fit = &model->fit;
    bool fitted = model->fitted;
    char digest[2 * DIGEST_BYTES + 1] = {0};
    Rows rows = rows_begin(job, fcinfo);

    (void)hex_encode((const char *)open->entry->key, DIGEST_BYTES, digest);
    ADD_ROW(
        &rows, cell_if(fitted, text_cell(model->method->name)),
        text_cell(input_kind_name(&model->rules.input)), shape_cell(model_shape(model)),
        int_cell(shown_rank(model)), cell_if(fitted, bigint_cell(fit->n_samples)),
        bigint_cell(model->n_features), cell_if(fitted, bigint_cell(fit->n_nonzeros)),
        cell_if(fitted, bigint_cell(fit->n_empty_samples)),
        cell_if(fitted, bigint_cell(fit->iterations)), cell_if(fitted, bool_cell(fit->converged)),
        cell_if(fitted, measure_cell(fit->objective)), cell_if(fitted, measure_cell(fit->error)),
        cell_if(fitted, measure_cell(fit->relative_error)),
        datum_cell(JsonbPGetDatum(parse_stored_json(model->options))), text_cell(digest));
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_basis)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SECTION(SUMMARY));
    const Model *model = open->model;
    const Basis *basis = model_unpacked(open).basis;
    Rows rows = rows_begin(job, fcinfo);

    for (int32 i = 0; i < model->n_features; i++) {
        for (int c = 0; c < shown_rank(model); c++)
            if (basis_weight(basis, i, c) != 0)
                ADD_ROW(&rows, text_cell(feature_name(model, i)), int_cell(c + 1),
                        float_cell(basis_weight(basis, i, c)), text_cell(feature_display(model, i)),
                        position_cell(model, i));
        CHECK_FOR_INTERRUPTS();
    }
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_components)
{
    OpenModel *open = model_argument(job, fcinfo, 0, SECTION(SUMMARY));
    const Model *model = open->model;
    Unpacked unpacked = model_unpacked(open);
    Ranking heaviest = ranking_create(
        &job->runtime, smaller(count_argument(fcinfo, 1, "top", 0), model->n_features));
    Rows rows = rows_begin(job, fcinfo);

    for (int c = 0; c < shown_rank(model); c++) {
        rank_features(unpacked, c, &heaviest);
        ADD_ROW(&rows, int_cell(c + 1), text_cell(model->components[c].name),
                model->fitted ? float_cell(model->components[c].share) : NULL_CELL,
                ranked_features_cell(model, &heaviest));
    }
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_history)
{
    const FitFacts *fit = &model_argument(job, fcinfo, 0, SECTION(HISTORY))->model->fit;
    Rows rows = rows_begin(job, fcinfo);

    for (int i = 0; i < fit->iterations; i++)
        ADD_ROW(&rows, int_cell(i + 1), float_cell(fit->objectives[i]));
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_with_name)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    int32 component = count_argument(fcinfo, 1, "component", 1);

    return model_with_name(&job->runtime, model_argument(job, fcinfo, 0, ALL_SECTIONS)->model,
                           component, text_argument(fcinfo, 2));
}
