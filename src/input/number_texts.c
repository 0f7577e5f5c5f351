#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "input/conversion.h"
#include "input/number_texts.h"
#include "input/text/ascii.h"
#include "mb/pg_wchar.h"
#include "util/interner.h"
#include "utils/builtins.h"
#include <limits.h>

#define LONGEST_NUMBER 40
#define LONGEST_UNIT 3
#define FEWEST_ROWS 10

/* A mark for a missing value, such as "NA" or "null", counts neither way. */
#define LONGEST_MARK 4
#define LEAST_PART 0.8

/* Beside real text, so few distinct numbers are codes, and do well as words. */
#define MOST_CODES 20

typedef struct ColumnCounts {
    int64 n_filled, n_numbers, n_marks;
    Interner *codes; /* it stops growing once there are too many */
} ColumnCounts;

struct NumberTexts {
    const BlockColumns *block;
    ColumnCounts *counts;
};

NumberTexts *number_texts_create(Runtime *runtime, const BlockColumns *block)
{
    NumberTexts *self = ALLOCATE(runtime, NumberTexts, 1);

    *self = (NumberTexts){block, ALLOCATE(runtime, ColumnCounts, block->n_columns)};
    for (int i = 0; i < block->n_columns; i++)
        self->counts[i].codes = interner_create(runtime, 0);
    return self;
}

/* Takes signs, separators of any country, an exponent, a currency and a unit, as in "3,5 kg". */
static bool is_number(const char *text, int length)
{
    int n_digits = 0, n_others = 0, end = length;

    while (end > 0 && length - end < LONGEST_UNIT && is_letter(text[end - 1]))
        end--;
    length = end > 0 && text[end - 1] == ' ' ? end : length;
    for (int i = 0; i < length; i += pg_mblen(text + i)) {
        n_digits += is_digit(text[i]);
        n_others += !is_one_of(text[i], "0123456789+-.,' \t\r\n()");
        if (is_letter(text[i]) && !(n_digits > 0 && lowered(text[i]) == 'e'))
            return false;
    }
    return n_digits > 0 && n_others <= Min(2, n_digits);
}

void number_texts_add(NumberTexts *self, const Datum *values, const bool *nulls)
{
    for (int i = 0; i < self->block->n_columns; i++) {
        const Column *column = &self->block->columns[i];
        ColumnCounts *own = &self->counts[i];

        if (nulls[column->index])
            continue;

        bool is_long = column->type == TEXTOID &&
                       toast_raw_datum_size(values[column->index]) > VARHDRSZ + LONGEST_NUMBER;
        const struct varlena *text = is_long ? NULL : as_text(values[column->index], column->type);
        int length = text ? bpchartruelen(VARDATA_ANY(text), VARSIZE_ANY_EXHDR(text)) : INT_MAX;

        bool is_amount = length <= LONGEST_NUMBER && is_number(VARDATA_ANY(text), length);

        own->n_filled += is_amount || length > LONGEST_MARK;
        own->n_marks += !is_amount && length > 0 && length <= LONGEST_MARK;
        if (!is_amount)
            continue;
        own->n_numbers++;
        if (interner_count(own->codes) <= MOST_CODES)
            (void)interner_add(own->codes, VARDATA_ANY(text), length);
    }
}

const char *number_texts_find(const NumberTexts *self)
{
    bool has_words = false;

    for (int i = 0; i < self->block->n_columns; i++) {
        const ColumnCounts *own = &self->counts[i];
        bool has_numbers = own->n_numbers >= Max(FEWEST_ROWS, own->n_marks) &&
                           (double)own->n_numbers >= LEAST_PART * (double)own->n_filled;

        if (has_numbers && interner_count(own->codes) > MOST_CODES)
            return self->block->columns[i].name;
        has_words |= !has_numbers;
    }
    return has_words ? NULL : self->block->columns->name;
}
