#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "input/conversion.h"
#include "input/layout.h"
#include "input/numbers.h"
#include "util/utf8.h"

static void refuse_columns(TupleDesc columns)
{
    StringInfo found = makeStringInfo();

    for (int i = 0; i < columns->natts; i++)
        appendStringInfo(found, "%s%s %s", i > 0 ? ", " : "",
                         quote_identifier(NameStr(TupleDescAttr(columns, i)->attname)),
                         format_type_be(TupleDescAttr(columns, i)->atttypid));
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("the source's columns are of no known form"),
            errdetail("It returns (%s).", found->data),
            errhint("After the id and an optional \"label\" column, a source has one of these:\n"
                    "one or more text columns, or one tsvector;\n"
                    "one array of numbers, or a vector;\n"
                    "one or more number or boolean columns;\n"
                    "one text[] of keywords, or one JSON object of feature to number;\n"
                    "a column named \"feature\" or \"term\" and at most one number, as in "
                    "SELECT doc, word AS feature, n FROM counts."));
}

static bool all_values_are(const Layout *layout, bool (*is_wanted)(Oid type))
{
    for (int i = 0; i < layout->n_values; i++)
        if (!is_wanted(layout->values[i].type))
            return false;
    return true;
}

static bool choose_form(Layout *layout)
{
    Oid only = layout->n_values == 1 ? layout->values[0].type : InvalidOid;

    if (layout->feature.index != NO_COLUMN) {
        layout->form = FORM_TERMS;
        return layout->n_values <= 1 && all_values_are(layout, is_number_type);
    }
    if (is_json_type(only))
        layout->form = FORM_JSON;
    else if (only == TSVECTOROID)
        layout->form = FORM_TSVECTOR;
    else if (all_values_are(layout, is_text_type))
        layout->form = FORM_TEXT;

    else if (all_values_are(layout, is_number_type))
        layout->form = FORM_NUMBERS;
    else if (OidIsValid(only) && is_keywords_type(only))
        layout->form = FORM_KEYWORDS;
    else if ((OidIsValid(only) && is_number_array_type(only)) || casts_to_reals(only))
        layout->form = FORM_ARRAY;
    else
        return false;
    return layout->n_values > 0;
}

static bool set_aside(Column column, const char *name, Column *role)
{
    if (!name || role->index != NO_COLUMN || strcmp(to_utf8(column.name), name) != 0)
        return false;
    *role = column;
    return true;
}

void check_weight_column(const Layout *layout)
{
    if (layout->weight.index != NO_COLUMN && !is_number_type(layout->weight.type))
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("column \"%s\" for the option \"sample_weight\" is of type %s",
                       layout->weight.name, format_type_be(layout->weight.type)),
                errhint("Cast it to a number."));
}

bool label_is_array(const Layout *layout)
{
    return layout->label.index != NO_COLUMN && type_is_array(layout->label.type);
}

static void check_time_column(const Layout *layout, const char *name)
{
    Oid type = layout->time.type;

    if (layout->time.index == NO_COLUMN)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("source has no column \"%s\" for the option \"time\"", from_utf8(name)),
                errhint("Add the dates to its columns, under that name."));
    if (type != DATEOID && type != TIMESTAMPOID && type != TIMESTAMPTZOID)
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("column \"%s\" for the option \"time\" is of type %s", layout->time.name,
                       format_type_be(type)),
                errhint("Cast it to a date or a timestamp."));
}

Layout layout_of(TupleDesc columns, const Rules *rules)
{
    return layout_with_time(columns, rules, NULL);
}

Layout layout_with_time(TupleDesc columns, const Rules *rules, const char *time)
{
    static const Kind kinds[] = {
        [FORM_ARRAY] = KIND_DENSE,       [FORM_NUMBERS] = KIND_DENSE, [FORM_JSON] = KIND_SPARSE,
        [FORM_KEYWORDS] = KIND_SPARSE,   [FORM_TERMS] = KIND_SPARSE,  [FORM_TEXT] = KIND_DOCUMENT,
        [FORM_TSVECTOR] = KIND_DOCUMENT,
    };
    Layout layout = {
        .id.index = NO_COLUMN,
        .label.index = NO_COLUMN,
        .shard.index = NO_COLUMN,
        .weight.index = NO_COLUMN,
        .time.index = NO_COLUMN,
        .feature.index = NO_COLUMN,
        .values = palloc(sizeof(Column) * columns->natts),
    };

    for (int i = 0; i < columns->natts; i++) {
        Form_pg_attribute attribute = TupleDescAttr(columns, i);
        Column column = {i, getBaseType(attribute->atttypid), NameStr(attribute->attname)};
        Column *role = NULL;

        if (i == 0)
            role = &layout.id;
        else if (strcmp(column.name, "label") == 0)
            role = &layout.label;
        else if (strcmp(column.name, "feature") == 0 || strcmp(column.name, "term") == 0)
            role = &layout.feature;

        bool is_shard = rules && set_aside(column, rules->shard, &layout.shard);
        bool is_weight = rules && set_aside(column, rules->sample_weight, &layout.weight);

        bool is_time = set_aside(column, time, &layout.time);

        if ((is_shard || is_weight || is_time) && !role)
            continue;
        if (!role)
            layout.values[layout.n_values++] = column;
        else if (role->index == NO_COLUMN)
            *role = column;
        else
            refuse_columns(columns);
    }
    if (time)
        check_time_column(&layout, time);
    if (!choose_form(&layout))
        refuse_columns(columns);
    layout.kind = kinds[layout.form];
    return layout;
}
