#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "util/json.h"
#include "util/utf8.h"

Jsonb *parse_stored_json(const char *json)
{
    return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(from_utf8(json))));
}

double json_number(const JsonbValue *value)
{
    if (value->type != jbvNumeric)
        return NAN;
    return DatumGetFloat8(
        DirectFunctionCall1(numeric_float8_no_overflow, NumericGetDatum(value->val.numeric)));
}

char *json_string(const JsonbValue *value)
{
    return pnstrdup(value->val.string.val, value->val.string.len);
}

bool json_strings(const JsonbValue *value, Strings *strings)
{
    if (value->type != jbvBinary || !JsonContainerIsArray(value->val.binary.data))
        return false;
    strings->count = (int32)JsonContainerSize(value->val.binary.data);
    strings->items = palloc(sizeof(char *) * strings->count);
    for (int32 i = 0; i < strings->count; i++) {
        const JsonbValue *element = getIthJsonbValueFromContainer(value->val.binary.data, i);

        if (element->type != jbvString)
            return false;
        strings->items[i] = to_utf8(json_string(element));
        CHECK_FOR_INTERRUPTS();
    }
    return true;
}

JsonbValue *json_member(Jsonb *object, const char *key, enum jbvType type)
{
    JsonbValue *value =
        JB_ROOT_IS_OBJECT(object)
            ? getKeyJsonValueFromContainer(&object->root, key, (int)strlen(key), NULL)
            : NULL;

    return value && value->type == type ? value : NULL;
}

const char *json_string_member(Jsonb *object, const char *key)
{
    const JsonbValue *value = json_member(object, key, jbvString);

    return value ? json_string(value) : NULL;
}
