#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "access/htup_details.h"
#include "catalog/pg_collation.h"
#include "executor/spi.h"
#include "input/conversion.h"
#include "input/layout.h"
#include "input/mixed_layout.h"
#include "input/numbers.h"
#include "util/utf8.h"
#include "utils/syscache.h"
#include <limits.h>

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
                    "SELECT doc, word AS feature, n FROM counts;\n"
                    "or a mix of text, numbers, enums, booleans, keywords and one array.\n"
                    "Cast any other column, or list it in the option \"categories\"."));
}

static bool is_tsvector_type(Oid type)
{
    return type == TSVECTOROID;
}

typedef struct FormSpec {
    Kind kind;
    bool (*takes)(Oid type);
    int fewest_columns, most_columns;
} FormSpec;

/* The first form that takes some columns is theirs. */
static const FormSpec forms[] = {
    [FORM_JSON] = {KIND_SPARSE, is_json_type, 1, 1},
    [FORM_TSVECTOR] = {KIND_DOCUMENT, is_tsvector_type, 1, 1},
    [FORM_TEXT] = {KIND_DOCUMENT, is_text_type, 1, INT_MAX},
    [FORM_NUMBERS] = {KIND_DENSE, is_number_type, 1, INT_MAX},
    [FORM_KEYWORDS] = {KIND_SPARSE, is_keywords_type, 1, 1},
    [FORM_ARRAY] = {KIND_DENSE, is_array_type, 1, 1},
    [FORM_TERMS] = {KIND_SPARSE, is_number_type, 0, 1},
};

static bool form_takes(Form form, const BlockColumns *block)
{
    bool takes = block->n_columns >= forms[form].fewest_columns &&
                 block->n_columns <= forms[form].most_columns;

    for (int i = 0; takes && i < block->n_columns; i++)
        takes = forms[form].takes(block->columns[i].type);
    return takes;
}

static void set_lone_block(Layout *layout, BlockColumns block)
{
    layout->input = (InputBlocks){1, palloc0(sizeof(InputBlock))};
    layout->input.items->kind = forms[block.form].kind;
    layout->blocks = palloc(sizeof(BlockColumns));
    *layout->blocks = block;
}

/* Makes one block of the columns that have no role. Returns false if they are not of one form. */
static bool choose_lone_block(Layout *layout, BlockColumns values)
{
    for (values.form = 0; values.form < lengthof(forms); values.form++) {
        if ((values.form == FORM_TERMS) == is_term_table(layout) &&
            form_takes(values.form, &values)) {
            set_lone_block(layout, values);
            return true;
        }
    }
    return false;
}

static const Layout no_roles = {
    .id.index = NO_COLUMN,
    .label.index = NO_COLUMN,
    .shard.index = NO_COLUMN,
    .weight.index = NO_COLUMN,
    .facets = {{NO_COLUMN}, {NO_COLUMN}, {NO_COLUMN}},
    .feature.index = NO_COLUMN,
};

Layout layout_of_array(void)
{
    Layout layout = no_roles;

    set_lone_block(&layout, (BlockColumns){FORM_ARRAY});
    return layout;
}

/* Gives the column this role if it has the name that an option gives. */
static bool set_aside(Column column, const char *name, Column *role)
{
    if (!name || role->index != NO_COLUMN || strcmp(to_utf8(column.name), name) != 0)
        return false;
    *role = column;
    return true;
}

void check_weight_column(const Layout *layout)
{
    if (has_column(layout->weight) && !is_number_type(layout->weight.type))
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("column \"%s\" for the option \"sample_weight\" is of type %s",
                       layout->weight.name, format_type_be(layout->weight.type)),
                errhint("Cast it to a number."));
}

bool label_is_array(const Layout *layout)
{
    return has_column(layout->label) && type_is_array(layout->label.type);
}

void require_single_labels(const Layout *layout, const char *what)
{
    if (label_is_array(layout))
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("%s takes one label for each sample, but column \"%s\" is an array", what,
                       layout->label.name),
                errhint("For sets of labels, fit by the method linear. To make each set one label, "
                        "cast it to text."));
}

Oid label_type(const Layout *layout)
{
    return layout->has_label_sets ? getBaseType(get_element_type(layout->label.type))
                                  : layout->label.type;
}

const char *const facet_options[N_FACETS] = {"time", "by", "measure"};

static void check_facet_column(Column column, Facet facet, const char *name)
{
    static const char *const wanted[N_FACETS] = {"a date or a timestamp", "one value, such as text",
                                                 "a number"};
    Oid type = column.type;

    if (!has_column(column))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("source has no column \"%s\" for the option \"%s\"", from_utf8(name),
                       facet_options[facet]),
                errhint("Add it to the source's columns, under that name."));
    if (facet == FACET_TIME    ? type != DATEOID && type != TIMESTAMPOID && type != TIMESTAMPTZOID
        : facet == FACET_GROUP ? type_is_array(type)
                               : !is_number_type(type))
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("column \"%s\" for the option \"%s\" is of type %s", column.name,
                       facet_options[facet], format_type_be(type)),
                errhint("Cast it to %s.", wanted[facet]));
}

static LabelEquality equality_of(const FormData_pg_attribute *label)
{
    Oid type = getBaseType(label->atttypid);

    type = type_is_array(type) ? getBaseType(get_element_type(type)) : type;
    if (!is_text_type(type))
        return CASE_COUNTS;

    HeapTuple row = SearchSysCacheCopy1(TYPEOID, ObjectIdGetDatum(type));

    if (row && namestrcmp(&((Form_pg_type)GETSTRUCT(row))->typname, "citext") == 0)
        return CASE_IGNORED;
    return label->attcollation == C_COLLATION_OID ? CASE_COUNTS : CASE_REFUSED;
}

bool column_is_named(const char *name, const char *wanted)
{
    name += strspn(name, " ");
    return pg_strncasecmp(name, wanted, strlen(wanted)) == 0 &&
           name[strlen(wanted) + strspn(name + strlen(wanted), " ")] == '\0';
}

/* A name in another case has the role too, unless some column has the very name. */
static bool has_role(TupleDesc columns, Column column, const char *role)
{
    return strcmp(column.name, role) == 0 ||
           (column_is_named(column.name, role) && SPI_fnumber(columns, role) <= 1);
}

BlockColumns list_all_columns(TupleDesc columns)
{
    BlockColumns all = {.columns = palloc(sizeof(Column) * columns->natts)};

    for (int i = 0; i < columns->natts; i++) {
        Form_pg_attribute attribute = TupleDescAttr(columns, i);

        if (!attribute->attisdropped)
            all.columns[all.n_columns++] =
                (Column){i, getBaseType(attribute->atttypid), NameStr(attribute->attname)};
    }
    return all;
}

Layout layout_of(TupleDesc columns, const Rules *rules)
{
    return layout_with_facets(columns, rules, (const char *[N_FACETS]){0});
}

/* Returns the columns that have no role. */
static BlockColumns assign_roles(Layout *layout, TupleDesc columns, const Rules *rules,
                                 const char *const *facets, bool has_terms)
{
    BlockColumns all = list_all_columns(columns),
                 values = {.columns = palloc(sizeof(Column) * columns->natts)};

    *layout = no_roles;
    for (int i = 0; i < columns->natts; i++) {
        Column column = all.columns[i];
        Column *role = NULL;

        if (i == 0)
            role = &layout->id;
        else if (has_role(columns, column, "label"))
            role = &layout->label;
        else if (has_terms &&
                 (has_role(columns, column, "feature") || has_role(columns, column, "term")))
            role = &layout->feature;

        bool is_shard = rules && set_aside(column, rules->shard, &layout->shard);
        bool is_weight = rules && set_aside(column, rules->sample_weight, &layout->weight);
        bool is_facet = false;

        for (Facet facet = 0; facet < N_FACETS; facet++)
            is_facet |= set_aside(column, facets[facet], &layout->facets[facet]);
        /* A model of several columns picks its own by name, and a facet may be one of them. */
        if ((is_shard || is_weight || (is_facet && !(rules && is_mixed(&rules->input)))) && !role)
            continue;
        if (!role)
            values.columns[values.n_columns++] = column;
        else if (role->index == NO_COLUMN)
            *role = column;
        else
            refuse_columns(columns);
    }
    if (has_column(layout->label))
        layout->label_equality = equality_of(TupleDescAttr(columns, layout->label.index));
    for (Facet facet = 0; facet < N_FACETS; facet++)
        if (facets[facet])
            check_facet_column(layout->facets[facet], facet, facets[facet]);
    return values;
}

Layout layout_with_facets(TupleDesc columns, const Rules *rules, const char *const names[N_FACETS])
{
    Layout layout;
    Strings categories = rules ? rules->categories : (Strings){0};
    bool is_known_mix = rules && is_mixed(&rules->input),
         may_be_lone = !is_known_mix && categories.count == 0;
    BlockColumns values = assign_roles(&layout, columns, rules, names, may_be_lone);

    if (may_be_lone && choose_lone_block(&layout, values))
        return layout;
    /* Among a router's columns, "term" may be that of a loan. */
    if (is_term_table(&layout) && has_column(layout.label))
        values = assign_roles(&layout, columns, rules, names, false);
    if (is_known_mix)
        find_columns_of_blocks(&layout, &rules->input, values, "source");
    else if (is_term_table(&layout) || !choose_mixed_blocks(&layout, values, categories))
        refuse_columns(columns);
    return layout;
}
