/* What a source's columns mean. */
#pragma once

#include "access/tupdesc.h"

#include "input/label_names.h"
#include "model/rules.h"

typedef enum Form {
    FORM_JSON,
    FORM_TSVECTOR,
    FORM_TEXT,
    FORM_NUMBERS,
    FORM_KEYWORDS,
    FORM_ARRAY,
    FORM_TERMS
} Form;

typedef struct Column {
    int index;        /* in the row, or NO_COLUMN */
    Oid type;         /* below any domain */
    const char *name; /* in the database's encoding */
} Column;

#define NO_COLUMN (-1)

static inline bool has_column(Column column)
{
    return column.index != NO_COLUMN;
}

/* The columns of one block. */
typedef struct BlockColumns {
    Form form; /* of the first block */
    Column *columns;
    int n_columns;
} BlockColumns;

/*
 * What a dataset keeps of its documents: nothing, the start of each for examples, that of some for
 * titles, or what a TextSample takes.
 */
typedef enum KeptTexts {
    KEEPS_NO_TEXTS,
    KEEPS_STARTS,
    KEEPS_SOME_STARTS,
    KEEPS_SAMPLED_TEXTS
} KeptTexts;

/* What a report tells rows apart by, beside their topics. */
typedef enum Facet { FACET_TIME, FACET_GROUP, FACET_MEASURE, N_FACETS } Facet;

/* The options that name their columns. */
extern const char *const facet_options[N_FACETS];

typedef struct Layout {
    Column id, label;
    Column shard, weight, facets[N_FACETS]; /* each may be the id or the label as well */
    Column feature;                         /* of a term table */
    LabelEquality label_equality;
    InputBlocks input;    /* what the other columns give */
    BlockColumns *blocks; /* as many */

    /* The caller may set these. */
    bool has_label_sets;   /* if the label is an array */
    KeptTexts keeps_texts; /* if the form is text */
} Layout;

/* The rules name the columns to set aside, and may be NULL. Refuses columns of no known form.
 * If they have several blocks already, those find their columns by name.
 */
Layout layout_of(TupleDesc columns, const Rules *rules);

/* Also sets aside the columns of facets, whose names are in UTF-8 and may be NULL. */
Layout layout_with_facets(TupleDesc columns, const Rules *rules, const char *const names[N_FACETS]);

static inline bool is_term_table(const Layout *layout)
{
    return has_column(layout->feature);
}

/* The layout of samples that come as one array, with no source. */
Layout layout_of_array(void);

/* Compares as people type names: in any case, and with spaces around them. */
bool column_is_named(const char *name, const char *wanted);

bool label_is_array(const Layout *layout);
void check_weight_column(const Layout *layout);

/* Refuses an array of labels, for something that would take the whole array for one label. */
void require_single_labels(const Layout *layout, const char *what);

/* The type of one label, which may be a member of a set. */
Oid label_type(const Layout *layout);

/* Whether some column is text, of which a dataset can keep some. */
static inline bool reads_text(const Layout *layout)
{
    return layout->blocks->form == FORM_TEXT && layout->blocks->n_columns > 0;
}

/* All of a row's columns, with no roles. */
BlockColumns list_all_columns(TupleDesc columns);
