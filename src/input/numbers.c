#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/arrayaccess.h"
#include "utils/lsyscache.h"

#include "input/conversion.h"
#include "input/numbers.h"
#include "util/utf8.h"
#include "utils/builtins.h"

double number_to_double(Datum value, Oid type)
{
    switch (type) {
    case FLOAT8OID:
        return DatumGetFloat8(value);
    case FLOAT4OID:
        return DatumGetFloat4(value);
    case INT2OID:
        return DatumGetInt16(value);
    case INT4OID:
        return DatumGetInt32(value);
    case INT8OID:
        return (double)DatumGetInt64(value);
    case BOOLOID:
        return DatumGetBool(value);
    default:
        /* An overflow becomes infinite, and is then refused with the sample's id. */
        return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value));
    }
}

double as_number(Datum value, Oid type)
{
    if (is_number_type(type))
        return number_to_double(value, type);

    char *text = text_to_cstring(as_text(value, type));

    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return *text == 't';
    return DatumGetFloat8(DirectFunctionCall1(float8in, CStringGetDatum(text)));
}

Shape array_shape(const ArrayType *array)
{
    Shape shape = {.n_dimensions = ARR_NDIM(array)};

    memcpy(shape.lengths, ARR_DIMS(array), sizeof(int32) * shape.n_dimensions);
    return shape;
}

int32 shape_size(const Shape *shape)
{
    return ArrayGetNItems(shape->n_dimensions, shape->lengths);
}

const char *describe_shape(const Shape *shape)
{
    StringInfo text = makeStringInfo();

    for (int d = 0; d < shape->n_dimensions; d++)
        appendStringInfo(text, "%s%d", d > 0 ? " x " : "", shape->lengths[d]);
    return text->data;
}

#define COPY_ELEMENTS(type)                                                                        \
    for (int32 i = 0; i < count; i++)                                                              \
    values[i] = (double)((const type *)elements)[i]

bool copy_elements(Oid type, const void *elements, int32 count, double *restrict values)
{
    switch (type) {
    case FLOAT8OID:
        COPY_ELEMENTS(float8);
        return true;
    case FLOAT4OID:
        COPY_ELEMENTS(float4);
        return true;
    case INT2OID:
        COPY_ELEMENTS(int16);
        return true;
    case INT4OID:
        COPY_ELEMENTS(int32);
        return true;
    default:
        return false;
    }
}

void array_to_doubles(ArrayType *array, double *values)
{
    Oid type = ARR_ELEMTYPE(array);
    int32 count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
    array_iter iterator;
    int16 length;
    bool by_value, is_null;
    char alignment;

    type = is_number_type(type) ? type : getBaseType(type);
    if (!ARR_HASNULL(array) && copy_elements(type, ARR_DATA_PTR(array), count, values))
        return;

    get_typlenbyvalalign(type, &length, &by_value, &alignment);
    array_iter_setup(&iterator, (AnyArrayType *)array);
    for (int32 i = 0; i < count; i++) {
        Datum element = array_iter_next(&iterator, &is_null, i, length, by_value, alignment);

        values[i] = is_null ? UNKNOWN_VALUE : number_to_double(element, type);
        CHECK_FOR_INTERRUPTS();
    }
}

int32 jsonb_sample_size(const Jsonb *object, Origin origin)
{
    JsonbValue scalar;

    if (JB_ROOT_IS_OBJECT(object))
        return (int32)JB_ROOT_COUNT(object);
    if (JsonbExtractScalar(&unconstify(Jsonb *, object)->root, &scalar) && scalar.type == jbvNull)
        return 0;

    const char *sample = describe_sample(origin);

    ereport(ERROR, errcode(ERRCODE_SQL_JSON_OBJECT_NOT_FOUND),
            errmsg("%s is not a JSON object", sample),
            errhint("A sparse sample maps features to numbers: {\"refund\": 2, \"card\": 1}."));
    pg_unreachable();
}

static void refuse_member(Origin origin, const JsonbValue *key)
{
    const char *place = for_feature(to_utf8(json_string(key)));
    const char *sample = describe_sample(origin);

    ereport(ERROR, errcode(ERRCODE_SQL_JSON_NUMBER_NOT_FOUND),
            errmsg("%s has a value that is not a number %s", sample, place),
            errhint("Write numbers without quotes, and do not nest objects."));
}

int32 jsonb_to_entries(Jsonb *object, Origin origin, Interner *features, Entry *entries)
{
    JsonbIterator *iterator = JsonbIteratorInit(&object->root);
    JsonbValue key, value;
    int32 count = 0;

    (void)JsonbIteratorNext(&iterator, &key, true);
    while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY) {
        int32 length = key.val.string.len;
        const char *name = bytes_to_utf8(key.val.string.val, &length);

        (void)JsonbIteratorNext(&iterator, &value, true);
        if (value.type != jbvNumeric && value.type != jbvNull)
            refuse_member(origin, &key);
        entries[count++] =
            (Entry){interner_add(features, name, length),
                    value.type == jbvNull
                        ? UNKNOWN_VALUE
                        : number_to_double(NumericGetDatum(value.val.numeric), NUMERICOID)};
        CHECK_FOR_INTERRUPTS();
    }
    return count;
}

int32 keywords_to_entries(ArrayType *keywords, Interner *features, Entry *entries)
{
    ArrayIterator iterator = array_create_iterator(keywords, 0, NULL);
    Oid type = getBaseType(ARR_ELEMTYPE(keywords));
    int32 count = 0;
    Datum element;

    /* An outer join and array_agg() give {NULL} for none, so a NULL is no keyword. */
    for (bool is_null; array_iterate(iterator, &element, &is_null);) {
        CHECK_FOR_INTERRUPTS();
        if (is_null)
            continue;

        const struct varlena *keyword = as_text(element, type);
        int32 length = (int32)VARSIZE_ANY_EXHDR(keyword);

        if (type == BPCHAROID)
            length = bpchartruelen(VARDATA_ANY(keyword), length);

        const char *name = bytes_to_utf8(VARDATA_ANY(keyword), &length);

        entries[count++] = (Entry){interner_add(features, name, length), 1};
    }
    return count;
}
