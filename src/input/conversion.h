/* The types that stand for text, keywords, JSON or an array, and their values in that plain form.
 */
#pragma once

#include "utils/array.h"
#include "utils/jsonb.h"

/* These take types that are not domains. */
bool is_number_type(Oid type);
bool is_number_array_type(Oid type);
bool is_text_type(Oid type);
bool is_plain_text(Oid type); /* its values are stored as those of text are */
bool is_keywords_type(Oid type);
bool is_json_type(Oid type);
bool is_array_type(Oid type); /* an array of numbers, or a type that casts to one */

/* The result may have a short header. */
struct varlena *as_text(Datum value, Oid type);

/* Takes JSON or text. */
Jsonb *as_jsonb(Datum value, Oid type);

/* Takes an array of numbers, or a type that casts to one. */
ArrayType *as_numbers(Datum value, Oid type);

/* The day of a date or a timestamp, as a date counts it. NaN for an infinite one. */
double as_day(Datum value, Oid type);

/* Reads an array literal, or a vector such as [1,2]. */
ArrayType *numbers_of_text(char *text);

/* Reads an array literal or a JSON array of strings. */
ArrayType *keywords_of_text(char *text);

/* What the operator ->> gives. */
NullableDatum json_as_text(JsonbValue *value);

/* Takes text that starts with a brace. No valid array literal begins as a JSON object does, except
 * for the empty one. */
bool begins_as_object(const char *text);
