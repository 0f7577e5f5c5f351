#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "input/conversion.h"
#include "input/mixed_layout.h"
#include "util/utf8.h"

const char *describe_kind(Kind kind)
{
    static const char *const descriptions[N_KINDS] = {[KIND_DOCUMENT] = "text",
                                                      [KIND_CATEGORY] = "a category",
                                                      [KIND_KEYWORDS] = "keywords",
                                                      [KIND_NUMBER] = "a number",
                                                      [KIND_EMBEDDING] = "an embedding"};

    return descriptions[kind];
}

/* What a column of this type is read as unless it is listed as a category, or N_KINDS. */
static Kind kind_of_type(Oid type)
{
    return type == BOOLOID || type_is_enum(type) ? KIND_CATEGORY
           : is_text_type(type)                  ? KIND_DOCUMENT
           : is_number_type(type)                ? KIND_NUMBER
           : is_keywords_type(type)              ? KIND_KEYWORDS
           : is_array_type(type)                 ? KIND_EMBEDDING
                                                 : N_KINDS;
}

Column column_named(BlockColumns values, const char *name, const char *subject)
{
    const char *local = from_utf8(name);
    const Column *found = NULL;

    for (const Column *each = values.columns; each < values.columns + values.n_columns; each++) {
        if (found && strcmp(each->name, local) == 0)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("%s has two columns named \"%s\"", subject, local),
                    errhint("These columns go by their names, so give each its own with AS."));
        found = strcmp(each->name, local) == 0 ? each : found;
    }
    if (!found)
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("%s has no column \"%s\"", subject, local),
                errhint("Name the columns as in the fit and in the option \"categories\". A value "
                        "that is not known may be NULL."));
    return *found;
}

static void require_kind(Column column, Kind kind, const char *subject)
{
    bool is_readable = kind == KIND_CATEGORY ? !type_is_array(column.type)
                       : kind == KIND_DOCUMENT
                           ? is_text_type(column.type) || type_is_enum(column.type)
                           : kind == kind_of_type(column.type) ||
                                 (kind == KIND_EMBEDDING && is_text_type(column.type));

    /* A bare NULL has the type text or unknown, so such a column is judged by its values. */
    if (!is_readable && column.type != TEXTOID && column.type != UNKNOWNOID)
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("column \"%s\" of the %s is of type %s, and cannot be read as %s",
                       column.name, subject, format_type_be(column.type), describe_kind(kind)),
                errhint("Cast it to the type that it had in the fit."));
}

void find_columns_of_blocks(Layout *layout, const InputBlocks *input, BlockColumns values,
                            const char *subject)
{
    layout->input = *input;
    layout->blocks = palloc(sizeof(BlockColumns) * input->count);
    for (int32 b = 0; b < input->count; b++) {
        Strings names = input->items[b].columns;
        Column *columns = palloc(sizeof(Column) * names.count);

        for (int32 i = 0; i < names.count; i++)
            require_kind(columns[i] = column_named(values, names.items[i], subject),
                         input->items[b].kind, subject);
        layout->blocks[b] = (BlockColumns){FORM_TEXT, columns, names.count};
    }
}

bool choose_mixed_blocks(Layout *layout, BlockColumns values, Strings categories)
{
    InputBlocks input = {1, palloc0(sizeof(InputBlock) * (values.n_columns + 1))};
    const char **names = palloc(sizeof(char *) * values.n_columns);
    Kind *kinds = palloc(sizeof(Kind) * values.n_columns);
    int counts[N_KINDS + 1] = {0};

    for (int32 i = 0; i < categories.count; i++)
        (void)column_named(values, categories.items[i], "source");
    *input.items =
        (InputBlock){KIND_DOCUMENT, .columns.items = palloc(sizeof(char *) * values.n_columns)};
    for (int i = 0; i < values.n_columns; i++) {
        names[i] = to_utf8(values.columns[i].name);
        kinds[i] = kind_of_type(values.columns[i].type);
        for (int32 listed = 0; listed < categories.count; listed++)
            if (strcmp(categories.items[listed], names[i]) == 0 && kinds[i] != KIND_KEYWORDS)
                kinds[i] = KIND_CATEGORY;
        counts[kinds[i]]++;
        if (kinds[i] == KIND_DOCUMENT)
            input.items->columns.items[input.items->columns.count++] = names[i];
    }
    if (counts[N_KINDS] > 0 || counts[KIND_EMBEDDING] > 1 ||
        counts[KIND_DOCUMENT] == values.n_columns)
        return false;
    if (values.n_columns - counts[KIND_DOCUMENT] >= MOST_BLOCKS)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("a source of several kinds can have at most %d columns that are not text",
                       MOST_BLOCKS - 1),
                errhint("Put the numbers into one array."));
    for (int i = 0; i < values.n_columns; i++)
        if (kinds[i] != KIND_DOCUMENT && strchr(names[i], '='))
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("the name of column \"%s\" has an equals sign", values.columns[i].name),
                    errhint("Features are named column=value, so give it another name with AS."));
    for (Kind kind = N_FIRST_KINDS; kind < N_KINDS; kind++)
        for (int i = 0; i < values.n_columns; i++)
            if (kinds[i] == kind)
                input.items[input.count++] = (InputBlock){kind, .columns = {1, &names[i]}};
    find_columns_of_blocks(layout, &input, values, "source");
    return true;
}

void make_embedding(Layout *layout)
{
    (void)choose_mixed_blocks(layout, *layout->blocks, (Strings){0});
}
