/* Values that may be NULL, for rows and for parameters. */
#pragma once

#include "util/utf8.h"
#include <math.h>

static inline NullableDatum datum_cell(Datum value)
{
    return (NullableDatum){.value = value};
}

/* Returns the cell, or NULL unless it is known. */
static inline NullableDatum cell_if(bool known, NullableDatum cell)
{
    return (NullableDatum){.value = cell.value, .isnull = cell.isnull || !known};
}

#define NULL_CELL ((NullableDatum){.isnull = true})
#define int_cell(value) datum_cell(Int32GetDatum(value))
#define bigint_cell(value) datum_cell(Int64GetDatum(value))
#define float_cell(value) datum_cell(Float8GetDatum(value))
#define bool_cell(value) datum_cell(BoolGetDatum(value))

static inline NullableDatum text_cell(const char *utf8)
{
    return utf8 ? datum_cell(utf8_to_text(utf8)) : NULL_CELL;
}

/* A measure that is not known is NaN in C, and NULL in SQL. */
static inline NullableDatum measure_cell(double value)
{
    return cell_if(!isnan(value), float_cell(value));
}
