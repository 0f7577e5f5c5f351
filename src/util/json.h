/* Reading values out of jsonb. */
#pragma once

#include "utils/jsonb.h"

typedef struct Strings {
    int32 count;
    const char **items; /* UTF-8 */
} Strings;

/* Parses JSON in UTF-8, as models store it. */
Jsonb *parse_stored_json(const char *json);

/* Returns NaN for what is no number. */
double json_number(const JsonbValue *value);

char *json_string(const JsonbValue *value);

/* Returns false for what is no array of strings. */
bool json_strings(const JsonbValue *value, Strings *strings);

/* These return NULL unless the object has this key with a value of that type. */
JsonbValue *json_member(Jsonb *object, const char *key, enum jbvType type);
const char *json_string_member(Jsonb *object, const char *key);
