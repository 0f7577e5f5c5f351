#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "input/conversion.h"
#include "input/number_texts.h"
#include "mb/pg_wchar.h"
#include "util/interner.h"
#include "utils/builtins.h"
#include <limits.h>

#define LONGEST_NUMBER 40
#define FEWEST_ROWS 10

/* The other values of such a column are mostly marks for what is missing. */
#define LEAST_PART 0.8

/* Beside real text, so few distinct numbers are codes, and do well as words. */
#define MOST_CODES 20

typedef struct ColumnCounts {
    int64 n_filled, n_numbers;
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

/* Takes signs, separators of any country, an exponent, and one sign of a currency or of percent. */
static bool is_number(const char *text, int length)
{
    int n_digits = 0, n_others = 0;

    for (int i = 0; i < length; i += pg_mblen(text + i)) {
        n_digits += text[i] >= '0' && text[i] <= '9';
        n_others += !strchr("0123456789+-.,' \t\r\n()", text[i]);
        if (isalpha((unsigned char)text[i]) && !IS_HIGHBIT_SET(text[i]) &&
            !(n_digits > 0 && (text[i] | ' ') == 'e'))
            return false;
    }
    return n_digits > 0 && n_others <= 1;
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

        own->n_filled += length > 0;
        if (length > LONGEST_NUMBER || !is_number(VARDATA_ANY(text), length))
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
        bool has_numbers = own->n_numbers >= FEWEST_ROWS &&
                           (double)own->n_numbers >= LEAST_PART * (double)own->n_filled;

        if (has_numbers && interner_count(own->codes) > MOST_CODES)
            return self->block->columns[i].name;
        has_words |= !has_numbers;
    }
    return has_words ? NULL : self->block->columns->name;
}
