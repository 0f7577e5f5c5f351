#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "input/conversion.h"
#include "input/numbers.h"
#include "model/overflow.h"
#include "score/rows.h"
#include "score/samples.h"
#include "score/word_cache.h"
#include "util/utf8.h"

/* A flat array may stand for any shape of its size, and the other way round. */
void check_shape(const Model *model, const Shape *shape, const char *subject)
{
    bool either_is_flat = shape->n_dimensions == 1 || model_shape(model)->n_dimensions == 1;

    if (shape->n_dimensions == 0 || shapes_equal(shape, model_shape(model)) ||
        (either_is_flat && shape_size(shape) == model->n_features))
        return;
    ereport(ERROR, errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
            errmsg("%s has %s values, but the model expects %s", subject, describe_shape(shape),
                   describe_shape(model_shape(model))),
            errhint("Give samples the shape that the model was fitted on."));
}

static bool read_dense(OpenModel *open, Datum value, Oid type, Dataset *single)
{
    Sample *sample = single->matrix.samples;

    if (is_text_type(type))
        value = PointerGetDatum(numbers_of_text(text_to_cstring(as_text(value, type))));
    else if (is_array_type(type))
        value = PointerGetDatum(as_numbers(value, type));
    else
        return read_number_columns(open, value, type, single);

    ArrayType *array = DatumGetArrayTypeP(value);
    Shape shape = array_shape(array);

    check_shape(open->model, &shape, "the sample");
    single->matrix.dense = true;
    if (shape.n_dimensions > 0) {
        sample->count = open->model->n_features;
        sample->values = ALLOCATE(&open->job->runtime, double, sample->count);
        array_to_doubles(array, sample->values);
    }
    return true;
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

static bool read_sparse(OpenModel *open, Datum value, Oid type, Dataset *single)
{
    Runtime *runtime = &open->job->runtime;

    if (is_text_type(type))
        value = read_literal(open->model, value, &type);
    else if (!is_json_type(type) && !is_keywords_type(type))
        return false;

    ArrayType *keywords =
        type != JSONBOID && is_keywords_type(type) ? DatumGetArrayTypeP(value) : NULL;
    Jsonb *object = keywords ? NULL : as_jsonb(value, type);
    int32 most = keywords ? ArrayGetNItems(ARR_NDIM(keywords), ARR_DIMS(keywords))
                          : jsonb_sample_size(object, origin_of_id(NULL));
    Interner *names = interner_create(runtime, most);
    Sample *sample = single->matrix.samples;

    sample->entries = ALLOCATE(runtime, Entry, most);
    sample->count = keywords ? keywords_to_entries(keywords, names, sample->entries)
                             : jsonb_to_entries(object, origin_of_id(NULL), names, sample->entries);
    single->unsorted_names = names;
    return true;
}

static bool read_text(OpenModel *open, Datum value, Oid type, Dataset *single)
{
    bool is_text = is_text_type(type);

    if (is_text || type == TSVECTOROID)
        read_one_document(
            open,
            (Columns){&(struct varlena *){is_text ? as_text(value, type) : PG_DETOAST_DATUM(value)},
                      1},
            is_text, single);
    return is_text || type == TSVECTOROID;
}

typedef struct SampleReader {
    bool (*read)(OpenModel *open, Datum value, Oid type,
                 Dataset *single); /* false for another type */
    const char *wanted;
} SampleReader;

static const SampleReader sample_readers[N_FIRST_KINDS] = {
    [KIND_DENSE] = {read_dense,
                    "an array of numbers or a vector, or in a source also number columns"},
    [KIND_SPARSE] = {read_sparse,
                     "a JSON object of feature to number or a text[] of keywords, or in a "
                     "source also a term table"},
    [KIND_DOCUMENT] = {read_text, "text or a tsvector"},
};

void refuse_kind(const Model *model, const char *given)
{
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("a %s model cannot score %s", input_kind_name(&model->rules.input), given),
            errhint("It takes %s.", is_mixed(&model->rules.input)
                                        ? "a row or a JSON object with the columns of its fit, or "
                                          "else its text or its embedding alone"
                                        : sample_readers[model->rules.input.items->kind].wanted));
}

Matrix sample_for_model(OpenModel *open, Datum value, Oid type)
{
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    const KnownFeatures *known = model_features(open);
    Dataset single = {.matrix = {.n_samples = 1, .samples = ALLOCATE(runtime, Sample, 1)}};

    if (!(is_mixed(&model->rules.input)
              ? read_mixed_sample
              : sample_readers[model->rules.input.items->kind].read)(open, value, type, &single))
        refuse_kind(model, psprintf("a sample of type %s", format_type_be(type)));

    dataset_conform(runtime, &single, known, &model->rules);
    return single.matrix;
}

Scores model_score(OpenModel *open, const Matrix *matrix, bool with_errors)
{
    return score_finitely(&open->job->runtime, model_scorer(open),
                          (ProjectionRequest){matrix, with_errors});
}

void require_reconstruction(const Model *model, const char *function)
{
    if (!family_of(model)->reconstructs)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s does not apply to method \"%s\"", function, model->method->name),
                errhint("Its weights tell labels apart, and do not add up to a sample. A low share "
                        "in nnmf.votes() marks a sample that fits no label. For this function, fit "
                        "by the method centroid."));
}
