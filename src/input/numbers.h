/* SQL numbers, arrays and JSON objects of them, and counts of keywords, as doubles. */
#pragma once

#include "core/data/matrix.h"
#include "input/faults.h"
#include "model/model.h"

/* A NULL travels as a NaN of its own, until tidying refuses it or sets it aside. */
#define UNKNOWN_BITS UINT64CONST(0x7FF800004E554C4C)

#define UNKNOWN_VALUE ((DoubleBits){UNKNOWN_BITS}.value)

static inline bool is_unknown(double value)
{
    return (DoubleBits){.value = value}.bits == UNKNOWN_BITS;
}

/* These take types that are not domains. */
bool is_number_type(Oid type);
bool is_number_array_type(Oid type);
double number_to_double(Datum value, Oid type);

Shape array_shape(const ArrayType *array);
int32 shape_size(const Shape *shape);
const char *describe_shape(const Shape *shape);

/* Copies the elements in storage order. */
void array_to_doubles(ArrayType *array, double *values);

/* The most entries that a JSON sample can have. Refuses anything but an object or null. */
int32 jsonb_sample_size(const Jsonb *object, Origin origin);

/* Numbers the keys in the interner, and returns how many entries it wrote. */
int32 jsonb_to_entries(Jsonb *object, Origin origin, Interner *features, Entry *entries);

/* The same for an array of strings, of which each counts 1. */
int32 keywords_to_entries(ArrayType *keywords, Interner *features, Entry *entries);
