/* Reads the columns beside a text: categories and keywords as named values, the others into tails.
 */
#pragma once

#include <float.h>

#include "input/dataset.h"
#include "util/name_index.h"
#include <math.h>

/*
 * A tail as it was read has some slots for each number column, and then the embedding at unit norm
 * unless that is NULL. The slots hold two parts of the number's fraction, and its exponent.
 */
#define NUMBER_SLOTS 3
#define NULL_NUMBER FLT_MAX

/* NaN stands for NULL. */
static inline double number_in_slots(const float *slots)
{
    if (slots[0] == NULL_NUMBER)
        return NAN;

    double number = ldexp((double)slots[0] + slots[1], (int)fmax(-2000, fmin(2000, slots[2])));

    return fmax(-MAX_MAGNITUDE, fmin(MAX_MAGNITUDE, number));
}

typedef struct ColumnReader ColumnReader;

ColumnReader *column_reader_create(Runtime *runtime, const Layout *layout);
void column_reader_add(ColumnReader *self, Origin origin, const Datum *values, const bool *nulls);

/* Gives the dataset's samples their tails, and leaves it the named values. Positions may be NULL.
 */
void column_reader_end(const ColumnReader *self, const int32 *positions, Dataset *dataset);

/* These make the named values entries: of new features, or of those that are known. */
void dataset_take_values(Runtime *runtime, Dataset *dataset);
void dataset_match_values(Runtime *runtime, Dataset *dataset, const NameIndex *known);

void refuse_embedding_length(Origin origin, const InputBlock *block, int32 length, int32 expected);
