#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "input/conversion.h"
#include "input/numbers.h"
#include "score/samples.h"
#include "score/word_cache.h"
#include "util/utf8.h"

void refuse_kind(const Model *model, const char *given)
{
    static const char *const wanted[N_KINDS] = {
        [KIND_DENSE] = "an array of numbers or a vector, or in a source also number columns",
        [KIND_SPARSE] = "a JSON object of feature to number or a text[] of keywords, or in a "
                        "source also a term table",
        [KIND_DOCUMENT] = "text or a tsvector",
    };

    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("a %s model cannot score %s", kind_names[model->kind], given),
            errhint("It takes %s.", wanted[model->kind]));
}

/* A flat array may stand for any shape of its size, and the other way round. */
void check_shape(const Model *model, const Shape *shape, const char *subject)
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

static void read_dense(Runtime *runtime, const Model *model, ArrayType *array, Sample *sample)
{
    Shape shape = array_shape(array);

    check_shape(model, &shape, "the sample");
    if (shape.n_dimensions == 0)
        return;
    sample->count = model->n_features;
    sample->values = ALLOCATE(runtime, double, sample->count);
    array_to_doubles(array, sample->values);
}

/* No valid array literal begins as a JSON object does, except for the empty one. */
static bool begins_as_object(const char *text)
{
    static const char *const spaces = " \t\r\n";

    text += 1 + strspn(text + 1, spaces);
    if (*text != '"')
        return *text == '}';
    for (text++; *text && *text != '"'; text++)
        text += text[0] == '\\' && text[1];
    return *text && text[1 + strspn(text + 1, spaces)] == ':';
}

/* A quoted literal is JSON, unless it is an array. Returns its value, and sets its type. */
static Datum read_literal(const Model *model, Datum value, Oid *type)
{
    char *text = text_to_cstring(as_text(value, *type));

    text += strspn(text, " \t\r\n");
    if (*text != '{' && *text != '[' && strncmp(text, "null", strlen("null")) != 0)
        refuse_kind(model, "plain text");
    if (*text != '{' || begins_as_object(text))
        return value;
    *type = TEXTARRAYOID;
    return OidInputFunctionCall(F_ARRAY_IN, text, TEXTOID, -1);
}

static void read_sparse(Runtime *runtime, Datum value, Oid type, Dataset *single)
{
    ArrayType *keywords =
        type != JSONBOID && is_keywords_type(type) ? DatumGetArrayTypeP(value) : NULL;
    Jsonb *object = keywords ? NULL : as_jsonb(value, type);
    int32 most = keywords ? ArrayGetNItems(ARR_NDIM(keywords), ARR_DIMS(keywords))
                          : jsonb_sample_size(object, (Origin){0});
    Interner *names = interner_create(runtime, most);
    Sample *sample = single->matrix.samples;

    sample->entries = ALLOCATE(runtime, Entry, most);
    sample->count = keywords ? keywords_to_entries(keywords, names, sample->entries)
                             : jsonb_to_entries(object, (Origin){0}, names, sample->entries);
    single->unsorted_names = names;
}

OneSample sample_for_model(OpenModel *open, Datum value, Oid type)
{
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    const KnownFeatures *known = model_features(open);
    bool is_text = is_text_type(type);
    Dataset single = {.kind = model->kind,
                      .matrix = {.n_samples = 1,
                                 .dense = model->kind == KIND_DENSE,
                                 .samples = ALLOCATE(runtime, Sample, 1)}};

    if (model->kind == KIND_DENSE && is_text) {
        value =
            OidInputFunctionCall(F_ARRAY_IN, text_to_cstring(as_text(value, type)), FLOAT8OID, -1);
        read_dense(runtime, model, DatumGetArrayTypeP(value), single.matrix.samples);
    } else if (model->kind == KIND_DENSE && (is_number_array_type(type) || casts_to_reals(type))) {
        read_dense(runtime, model, as_numbers(value, type), single.matrix.samples);
    } else if (model->kind == KIND_SPARSE &&
               (is_text || is_json_type(type) || is_keywords_type(type))) {
        value = is_text ? read_literal(model, value, &type) : value;
        read_sparse(runtime, value, type, &single);
    } else if (model->kind == KIND_DOCUMENT && (is_text || type == TSVECTOROID)) {
        read_one_document(open, is_text ? PointerGetDatum(as_text(value, type)) : value, is_text,
                          &single);
    } else {
        refuse_kind(model, psprintf("a sample of type %s", format_type_be(type)));
    }

    bool had_unknown = dataset_conform(runtime, &single, known, &model->rules);

    return (OneSample){single.matrix, had_unknown || sample_norm(single.matrix.samples) > 0};
}

Projection model_project(OpenModel *open, const Matrix *matrix, bool with_errors)
{
    return project_finitely(&open->job->runtime, model_projector(open),
                            (ProjectionRequest){matrix, with_errors});
}

void require_reconstruction(const Model *model, const char *function)
{
    if (decides_by_margins(&model->basis.decision))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s does not apply to method \"%s\"", function, model->method),
                errhint("Its weights tell labels apart, and do not add up to a sample. A low share "
                        "in nnmf.votes() marks a sample that fits no label."));
}
