/* What a source's columns mean. */
#pragma once

#include "access/tupdesc.h"

#include "model/rules.h"

typedef enum Form {
    FORM_ARRAY,
    FORM_NUMBERS,
    FORM_JSON,
    FORM_KEYWORDS,
    FORM_TERMS,
    FORM_TEXT,
    FORM_TSVECTOR
} Form;

typedef struct Column {
    int index;        /* in the row, or NO_COLUMN */
    Oid type;         /* below any domain */
    const char *name; /* in the database's encoding */
} Column;

#define NO_COLUMN (-1)

typedef struct Layout {
    Form form;
    Kind kind;
    Column id, label;
    Column shard, weight, time; /* each may be the id or the label as well */
    Column feature;             /* of a term table */
    Column *values;             /* all others */
    int n_values;

    /* The caller may set these. */
    bool has_label_sets; /* if the label is an array */
    bool keeps_texts;    /* if the form is text */
} Layout;

/* The rules name the columns to set aside, and may be NULL. Refuses columns of no known form. */
Layout layout_of(TupleDesc columns, const Rules *rules);

/* Also sets aside a column of dates, whose name is in UTF-8 and may be NULL. */
Layout layout_with_time(TupleDesc columns, const Rules *rules, const char *time);

bool label_is_array(const Layout *layout);
void check_weight_column(const Layout *layout);
