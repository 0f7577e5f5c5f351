#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "input/block_reader.h"
#include "input/column_reader.h"
#include "input/conversion.h"
#include "input/mixed_layout.h"
#include "input/numbers.h"
#include "score/rows.h"
#include "score/word_cache.h"
#include "util/utf8.h"

#define SUBJECT "sample"

typedef struct Row {
    BlockColumns all;
    Datum *values;
    bool *nulls;
} Row;

static Row row_create(int room)
{
    return (Row){{.columns = palloc(sizeof(Column) * room)},
                 palloc(sizeof(Datum) * room),
                 palloc(sizeof(bool) * room)};
}

static void row_add(Row *row, const char *name, Oid type, NullableDatum value)
{
    int index = row->all.n_columns++;

    row->all.columns[index] = (Column){index, type, name};
    row->values[index] = value.value;
    row->nulls[index] = value.isnull;
}

static Row row_of_record(Datum value)
{
    HeapTupleHeader header = DatumGetHeapTupleHeader(value);
    TupleDesc columns = lookup_rowtype_tupdesc_copy(HeapTupleHeaderGetTypeId(header),
                                                    HeapTupleHeaderGetTypMod(header));
    Row row = row_create(columns->natts);

    heap_deform_tuple(&(HeapTupleData){HeapTupleHeaderGetDatumLength(header), .t_data = header},
                      columns, row.values, row.nulls);
    row.all = list_all_columns(columns);
    return row;
}

/* Every member becomes text, which each kind of column can read. */
static Row row_of_object(Jsonb *object)
{
    Row row = row_create(jsonb_sample_size(object, origin_of_id(NULL)));
    JsonbIterator *iterator = JsonbIteratorInit(&object->root);
    JsonbValue key, value;

    (void)JsonbIteratorNext(&iterator, &key, true);
    while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY) {
        (void)JsonbIteratorNext(&iterator, &value, true);
        row_add(&row, json_string(&key), TEXTOID, json_as_text(&value));
    }
    return row;
}

/* A row in which the first column of this block has the value, and all others are NULL. */
static Row row_of_value(const InputBlocks *input, const InputBlock *block, Datum value, Oid type)
{
    Row row = row_create(input->items->columns.count + input->count);

    for (const InputBlock *each = input->items; each < input->items + input->count; each++) {
        for (int32 i = 0; i < each->columns.count; i++) {
            bool is_given = each == block && i == 0;

            row_add(&row, from_utf8(each->columns.items[i]), is_given ? type : TEXTOID,
                    (NullableDatum){value, !is_given});
        }
    }
    return row;
}

/* A quoted literal arrives as text. It is taken for an object if it has the model's first text
 * column. */
static bool is_quoted_object(const InputBlocks *input, const char *text)
{
    text += strspn(text, " \t\r\n");
    return *text == '{' && begins_as_object(text) &&
           (input->items->columns.count == 0 ||
            strstr(text, psprintf("\"%s\"", from_utf8(*input->items->columns.items))));
}

static bool find_row(const InputBlocks *input, Datum value, Oid type, Row *row)
{
    const InputBlock *embedding = find_block(input, KIND_EMBEDDING);
    bool is_text = is_text_type(type);

    if (type_is_rowtype(type))
        *row = row_of_record(value);
    else if (is_json_type(type) ||
             (is_text && is_quoted_object(input, text_to_cstring(as_text(value, type)))))
        *row = row_of_object(as_jsonb(value, type));
    else if (is_text && input->items->columns.count > 0)
        *row = row_of_value(input, input->items, value, type);
    else if (embedding && (is_text || is_array_type(type)))
        *row = row_of_value(input, embedding, value, type);
    else
        return false;
    return true;
}

bool read_mixed_sample(OpenModel *open, Datum value, Oid type, Dataset *single)
{
    const InputBlocks *input = &open->model->rules.input;
    Layout layout = {0};
    Row row;

    if (!find_row(input, value, type, &row))
        return false;
    find_columns_of_blocks(&layout, input, row.all, SUBJECT);

    ColumnReader *reader = column_reader_create(&open->job->runtime, &layout);

    column_reader_add(reader, origin_of_id(NULL), row.values, row.nulls);
    read_one_document(open, text_columns(layout.blocks, row.values, row.nulls), true, single);
    column_reader_end(reader, NULL, single);
    return true;
}

bool read_number_columns(OpenModel *open, Datum value, Oid type, Dataset *single)
{
    const Model *model = open->model;
    Sample *sample = single->matrix.samples;

    if (!model->feature_names || (!type_is_rowtype(type) && !is_json_type(type)))
        return false;

    Row row = is_json_type(type) ? row_of_object(as_jsonb(value, type)) : row_of_record(value);

    single->matrix.dense = true;
    sample->values = ALLOCATE(&open->job->runtime, double, model->n_features);
    for (int32 i = 0; i < model->n_features; i++) {
        Column column = column_named(row.all, model->feature_names[i], SUBJECT);

        sample->values[i] = row.nulls[column.index]
                                ? UNKNOWN_VALUE
                                : as_number(row.values[column.index], column.type);
        sample->count = row.nulls[column.index] ? sample->count : model->n_features;
    }
    /* As in a source, a row whose numbers are all NULL is an empty sample. */
    sample->values = sample->count > 0 ? sample->values : NULL;
    return true;
}
