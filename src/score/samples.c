#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "input/numbers.h"
#include "input/tidy.h"
#include "input/weighting.h"
#include "score/samples.h"
#include "score/word_cache.h"
#include "util/utf8.h"

static void refuse_kind(const Model *model, const char *given)
{
    static const char *const wanted[N_KINDS] = {
        [KIND_DENSE] = "an array of numbers, or in a source also number columns",
        [KIND_SPARSE] = "a jsonb object of feature to number, or in a source also a term table",
        [KIND_DOCUMENT] = "text or a tsvector",
    };

    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("a %s model cannot score %s", kind_names[model->kind], given),
            errhint("It takes %s.", wanted[model->kind]));
}

/* A flat array may stand for any shape of its size, and the other way round. */
static void check_shape(const Model *model, const Shape *shape, const char *subject)
{
    bool either_is_flat = shape->n_dimensions == 1 || model->shape.n_dimensions == 1;

    if (shape->n_dimensions == 0 || shapes_equal(shape, &model->shape) ||
        (either_is_flat && shape_size(shape) == model->n_features))
        return;
    ereport(ERROR, errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
            errmsg("%s has %s values, but the model expects %s", subject, describe_shape(shape),
                   describe_shape(&model->shape)),
            errhint("Give samples the shape that the model was fitted on."));
}

static void finish_dataset(Runtime *runtime, const OpenModel *open, Dataset *dataset)
{
    dataset->feature_names = open->model.feature_names;
    dataset->matrix.n_features = open->model.n_features;
    dataset_tidy(runtime, dataset, &open->options);
    matrix_apply_weights(
        runtime, &dataset->matrix,
        &(Weights){open->options.weighting, open->model.n_features, NULL, open->model.idf});
}

static void read_dense(Runtime *runtime, const Model *model, ArrayType *array, OneSample *one)
{
    Shape shape = array_shape(array);
    Sample *sample = one->matrix.samples;

    check_shape(model, &shape, "the sample");
    if (shape.n_dimensions == 0)
        return;
    sample->count = model->n_features;
    sample->values = ALLOCATE(runtime, double, sample->count);

    array_to_doubles(array, sample->values);
}

static int32 find_feature(void *interner, const char *utf8, int32 length)
{
    return interner_find(interner, utf8, length);
}

static void read_sparse(Runtime *runtime, OpenModel *open, Jsonb *object, OneSample *one)
{
    Sample *sample = one->matrix.samples;

    sample->entries = ALLOCATE(runtime, Entry, jsonb_sample_size(object, (Origin){0}));
    sample->count = jsonb_to_entries(object, (Origin){0}, find_feature,
                                     unconstify(Interner *, model_features(open)), sample->entries);
    for (int32 i = 0; i < sample->count; i++)
        one->had_features |= sample->entries[i].index == NOT_FOUND &&
                             sample->entries[i].value != 0 && !is_unknown(sample->entries[i].value);
}

OneSample sample_for_model(Job *job, OpenModel *open, FunctionCallInfo fcinfo, int argument)
{
    Runtime *runtime = &job->runtime;
    const Model *model = &open->model;
    Oid type = getBaseType(get_fn_expr_argtype(fcinfo->flinfo, argument));
    Datum value = PG_GETARG_DATUM(argument);
    bool is_text = is_text_type(type);
    OneSample one = {
        .matrix = {.n_samples = 1,
                   .dense = model->kind == KIND_DENSE,
                   .samples = ALLOCATE(runtime, Sample, 1)},
    };

    if (model->kind == KIND_DENSE && (is_text || is_number_array_type(type))) {
        if (is_text)
            value = OidInputFunctionCall(F_ARRAY_IN, TextDatumGetCString(value), FLOAT8OID, -1);
        read_dense(runtime, model, DatumGetArrayTypeP(value), &one);
    } else if (model->kind == KIND_SPARSE && (is_text || type == JSONOID || type == JSONBOID)) {
        if (type != JSONBOID)
            value = DirectFunctionCall1(jsonb_in, CStringGetDatum(TextDatumGetCString(value)));
        read_sparse(runtime, open, DatumGetJsonbP(value), &one);
    } else if (model->kind == KIND_DOCUMENT && (is_text || type == TSVECTOROID)) {
        *one.matrix.samples = document_for_model(job, open, value, is_text);
        one.had_features = one.matrix.samples->count > 0;
    } else {
        refuse_kind(model, psprintf("a sample of type %s", format_type_be(type)));
    }

    Dataset dataset = {.kind = model->kind, .matrix = one.matrix};

    finish_dataset(runtime, open, &dataset);
    one.matrix = dataset.matrix;
    one.had_features |= sample_norm(one.matrix.samples) > 0;
    return one;
}

/* Number columns go by name where the model has names, so their order does not matter. */
static void select_columns(Runtime *runtime, OpenModel *open, Layout *layout)
{
    const Model *model = &open->model;
    Column *selected = ALLOCATE(runtime, Column, model->n_features);

    for (int i = 0; i < layout->n_values; i++) {
        const char *name = to_utf8(layout->values[i].name);
        int32 feature = interner_find_string(model_features(open), name);

        if (feature != NOT_FOUND && selected[feature].name)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("source has two columns named \"%s\"", layout->values[i].name),
                    errhint("Leave one of them out."));
        if (feature != NOT_FOUND)
            selected[feature] = layout->values[i];
    }
    for (int32 feature = 0; feature < model->n_features; feature++)
        if (!selected[feature].name)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("source has no column for the model's feature \"%s\"",
                           from_utf8(model->feature_names[feature])),
                    errhint("Name the columns as in the fit, or give one array in their order."));
    layout->values = selected;
    layout->n_values = model->n_features;
}

static Dataset dataset_for_model(Job *job, OpenModel *open, const char *text)
{
    Source *source = source_prepare(job, text);
    Layout layout = layout_of(source->columns, open->options.shard);

    if (layout.kind != (Kind)open->model.kind)
        refuse_kind(&open->model, psprintf("a %s source", kind_names[layout.kind]));
    if (layout.form == FORM_NUMBERS && open->model.feature_names)
        select_columns(&job->runtime, open, &layout);
    layout.label.index = NO_COLUMN;

    Dataset dataset = dataset_read(source, &layout, &open->options);

    if (layout.kind == KIND_DENSE)
        check_shape(&open->model, &dataset.shape, "each sample of the source");
    else
        dataset_match_features(&dataset, model_features(open));
    finish_dataset(&job->runtime, open, &dataset);
    return dataset;
}

Projection model_project(Job *job, OpenModel *open, const Matrix *matrix, bool with_errors)
{
    return project_finitely(&job->runtime, model_projector(open),
                            (ProjectionRequest){matrix, with_errors});
}

Factor project_argument(Job *job, OpenModel *open, FunctionCallInfo fcinfo, int argument)
{
    OneSample sample = sample_for_model(job, open, fcinfo, argument);

    return model_project(job, open, &sample.matrix, false).scores;
}

ScoredSource project_source(Job *job, OpenModel *open, const char *source)
{
    progress_begin(&job->progress, false);

    Dataset dataset = dataset_for_model(job, open, source);

    job->runtime.report(&job->runtime, PHASE_PROJECTING, 0, NAN);
    return (ScoredSource){dataset.ids, model_project(job, open, &dataset.matrix, false).scores};
}
