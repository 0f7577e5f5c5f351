/* SQL numbers, arrays and JSON objects of them, and counts of keywords, as doubles. */
#pragma once

#include "core/data/matrix.h"
#include "input/faults.h"
#include "model/model.h"

/* The type must not be a domain. */
double number_to_double(Datum value, Oid type);

/* The same for any type, by its text unless it is a number. JSON spells its booleans out. */
double as_number(Datum value, Oid type);

Shape array_shape(const ArrayType *array);
int32 shape_size(const Shape *shape);
const char *describe_shape(const Shape *shape);

/* Copies elements that need only a cast, and returns false for other types. For tasks too. */
bool copy_elements(Oid type, const void *elements, int32 count, double *restrict values);

/* Copies the elements in storage order. */
void array_to_doubles(ArrayType *array, double *values);

/* The most entries that a JSON sample can have. Refuses anything but an object or null. */
int32 jsonb_sample_size(const Jsonb *object, Origin origin);

/* Numbers the keys in the interner, and returns how many entries it wrote. */
int32 jsonb_to_entries(Jsonb *object, Origin origin, Interner *features, Entry *entries);

/* The same for an array of strings, of which each counts 1. */
int32 keywords_to_entries(ArrayType *keywords, Interner *features, Entry *entries);
