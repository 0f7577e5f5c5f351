#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/float.h"

#include "common/shortest_dec.h"
#include "host/settings.h"
#include "input/column_reader.h"
#include "input/conversion.h"
#include "input/joining.h"
#include "input/label_names.h"
#include "input/numbers.h"
#include "util/arena.h"
#include "util/utf8.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include <math.h>

struct ColumnReader {
    Runtime *runtime;
    const Layout *layout;
    Interner *names;
    Sample *samples; /* in the order of arrival */
    int32 count;
    int32 embedding_length; /* of the first row that had one, unless the block knows it */
    Arena memory;
    int64_t room;

    /* For the context of errors. */
    Origin origin;
    const Column *column;
};

ColumnReader *column_reader_create(Runtime *runtime, const Layout *layout)
{
    ColumnReader *self = ALLOCATE(runtime, ColumnReader, 1);

    *self = (ColumnReader){runtime, layout, interner_create(runtime, 0),
                           .embedding_length = tail_width(&layout->input, KIND_EMBEDDING)};
    return self;
}

static const char *category_name(Datum value, Oid type)
{
    if (type == BOOLOID)
        return DatumGetBool(value) ? "true" : "false";

    bool goes_by_settings = !is_plain_text(type) && type != INT4OID && !type_is_enum(type);
    int level = goes_by_settings ? fix_text_settings() : 0;
    const char *name = to_utf8(text_to_cstring(as_text(value, type)));

    if (goes_by_settings)
        AtEOXact_GUC(true, level);
    return name;
}

/* A blank value is NULL. */
static List *with_value(ColumnReader *self, List *numbers, const InputBlock *block, Datum value,
                        Oid type)
{
    Span name = tidy_name(category_name(value, type));

    if (name.length == 0)
        return numbers;
    return lappend_int(numbers,
                       interner_add_string(self->names, psprintf("%s=%.*s", *block->columns.items,
                                                                 name.length, name.bytes)));
}

static List *with_keywords(ColumnReader *self, List *numbers, const InputBlock *block, Datum value,
                           Oid type)
{
    ArrayType *keywords = is_keywords_type(type)
                              ? DatumGetArrayTypeP(value)
                              : keywords_of_text(text_to_cstring(as_text(value, type)));
    ArrayIterator iterator = array_create_iterator(keywords, 0, NULL);
    Oid element = getBaseType(ARR_ELEMTYPE(keywords));

    for (bool is_null; array_iterate(iterator, &value, &is_null);) {
        numbers = is_null ? numbers : with_value(self, numbers, block, value, element);
        CHECK_FOR_INTERRUPTS();
    }
    return numbers;
}

static void require_finite(const ColumnReader *self, double value)
{
    if (isfinite(value))
        return;

    const char *sample = describe_sample(self->origin);

    ereport(
        ERROR,
        errcode(is_unknown(value) ? ERRCODE_NULL_VALUE_NOT_ALLOWED
                                  : ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
        errmsg("%s has the value %s in column \"%s\"", sample,
               is_unknown(value) ? "NULL" : float8out_internal(value), self->column->name),
        errhint("Values must be finite. Where they are not known, make the whole column NULL."));
}

static void read_number(const ColumnReader *self, Datum value, Oid type, float *slots)
{
    double number = as_number(value, type);
    int exponent;

    require_finite(self, number);
    /* A real stands for the decimal that it prints as, so that JSON gives the same. */
    if (type == FLOAT4OID)
        number = strtod(float_to_shortest_decimal((float)number), NULL);
    number = frexp(number, &exponent);
    slots[0] = (float)number;
    slots[1] = (float)(number - slots[0]);
    slots[2] = (float)exponent;
}

void refuse_embedding_length(Origin origin, const InputBlock *block, int32 length, int32 expected)
{
    const char *sample = describe_sample(origin);

    ereport(ERROR, errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
            errmsg("%s has %d values in column \"%s\", where %d are expected", sample, length,
                   from_utf8(*block->columns.items), expected),
            errhint("All embeddings must come from one encoder, and have at most %d values.",
                    LONGEST_EMBEDDING));
}

/* Returns how many values it has, which is 0 for one that is empty or all zero. */
static int32 read_embedding(ColumnReader *self, const InputBlock *block, Datum value, Oid type,
                            double **unit)
{
    ArrayType *array = is_array_type(type) ? as_numbers(value, type)
                                           : numbers_of_text(text_to_cstring(as_text(value, type)));
    int32 length = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));

    /* A fit that had no embedding at all has learned nothing of any. */
    if (length == 0 || (block->weight > 0 && block->width == 0))
        return 0;
    if (self->embedding_length == 0)
        self->embedding_length = Min(length, LONGEST_EMBEDDING);
    if (length != self->embedding_length)
        refuse_embedding_length(self->origin, block, length, self->embedding_length);

    double *values = *unit = palloc(sizeof(double) * length);

    array_to_doubles(array, values);
    for (int32 i = 0; i < length; i++) {
        require_finite(self, values[i]);
        /* A real that was printed and read again, as in JSON, must give the same bits. */
        values[i] = isnormal((float)values[i]) ? (float)values[i] : values[i];
    }

    double norm = vector_norm(values, length);

    for (int32 i = 0; norm > 0 && i < length; i++)
        values[i] /= norm;
    return norm > 0 ? length : 0;
}

/* Only the errors of a type's input function lack the row and the column. */
static void name_column(void *argument)
{
    const ColumnReader *self = argument;

    if (geterrcode() == ERRCODE_INVALID_TEXT_REPRESENTATION)
        errcontext("reading column \"%s\" of %s", self->column->name,
                   describe_sample(self->origin));
}

static Sample take_sample(ColumnReader *self, List *named, const float *numbers, int32 n_numbers,
                          const double *embedding, int32 length)
{
    Sample sample = {arena_take(self->runtime, &self->memory, sizeof(Entry) * list_length(named))};
    ListCell *number;

    foreach (number, named)
        sample.entries[sample.count++] = (Entry){lfirst_int(number), 1};
    if (n_numbers + length == 0)
        return sample;
    sample.tail = arena_take(self->runtime, &self->memory, tail_size(n_numbers + length));
    sample.tail->count = n_numbers + length;
    memcpy(sample.tail->values, numbers, sizeof(float) * n_numbers);
    for (int32 i = 0; i < length; i++)
        sample.tail->values[n_numbers + i] = (float)embedding[i];
    return sample;
}

void column_reader_add(ColumnReader *self, Origin origin, const Datum *values, const bool *nulls)
{
    const InputBlocks *input = &self->layout->input;
    ErrorContextCallback context = {error_context_stack, name_column, self};
    float numbers[NUMBER_SLOTS * MOST_BLOCKS];
    double *embedding = NULL;
    int32 n_numbers = 0, length = 0;
    List *named = NIL;

    self->origin = origin;
    error_context_stack = &context;
    for (int32 b = 1; b < input->count; b++) {
        const InputBlock *block = &input->items[b];
        const Column *column = self->column = self->layout->blocks[b].columns;
        Datum value = values[column->index];

        float *slots = numbers + n_numbers;

        for (int i = 0; block->kind == KIND_NUMBER && i < NUMBER_SLOTS; i++)
            numbers[n_numbers++] = NULL_NUMBER;
        if (nulls[column->index])
            continue;
        if (block->kind == KIND_NUMBER)
            read_number(self, value, column->type, slots);
        else if (block->kind == KIND_EMBEDDING)
            length = read_embedding(self, block, value, column->type, &embedding);
        else
            named = (block->kind == KIND_CATEGORY ? with_value : with_keywords)(
                self, named, block, value, column->type);
    }
    error_context_stack = context.previous;
    RESERVE(self->runtime, self->samples, self->room, self->count + 1);
    self->samples[self->count++] = take_sample(self, named, numbers, n_numbers, embedding, length);
}

void column_reader_end(const ColumnReader *self, const int32 *positions, Dataset *dataset)
{
    dataset->value_names = self->names;
    dataset->named_values = ALLOCATE(self->runtime, Sample, dataset->matrix.n_samples);
    for (int32 number = 0; number < self->count; number++) {
        int32 j = positions ? positions[number] : number;

        dataset->named_values[j] = self->samples[number];
        dataset->matrix.samples[j].tail = self->samples[number].tail;
    }
    RELEASE(self->runtime, self->samples);
}

/* Appends the values that have a feature to the samples, which must then be tidied again. */
static void append_values(Runtime *runtime, Dataset *dataset, const int32 *features)
{
    Arena entries = {0}; /* lives as long as the runtime */

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        Sample *sample = &dataset->matrix.samples[j], *values = &dataset->named_values[j];

        sample_renumber(values, features);
        CHECK_FOR_INTERRUPTS();
        if (values->count == 0)
            continue;

        Entry *joined =
            arena_take(runtime, &entries, sizeof(Entry) * ((size_t)sample->count + values->count));

        for (int32 i = 0; i < sample->count + values->count; i++)
            joined[i] = i < sample->count ? sample->entries[i] : values->entries[i - sample->count];
        sample->entries = joined;
        sample->count += values->count;
        dataset->state = DATASET_READ;
    }
    RELEASE(runtime, dataset->named_values);
    dataset->named_values = NULL;
}

void dataset_take_values(Runtime *runtime, Dataset *dataset)
{
    int32 count = interner_count(dataset->value_names);
    const char **names = ALLOCATE(runtime, const char *, count);

    for (int32 i = 0; i < count; i++)
        names[i] = interner_key(dataset->value_names, i);

    /* The order of the features must not depend on that of the rows. */
    SortedKeys sorted = keys_sort_spelled(runtime, names, count, InvalidOid);
    const int32 *features =
        dataset_join_features(runtime, dataset, sorted.names, NULL, sorted.count);

    dataset->n_feature_numbers = dataset->matrix.n_features;
    for (int32 i = 0; i < count; i++)
        sorted.positions[i] = features[sorted.positions[i]];
    append_values(runtime, dataset, sorted.positions);
}

void dataset_match_values(Runtime *runtime, Dataset *dataset, const NameIndex *known)
{
    int32 count = interner_count(dataset->value_names), *features = ALLOCATE(runtime, int32, count);

    for (int32 i = 0; i < count; i++)
        features[i] = name_index_find(known, interner_key(dataset->value_names, i));
    append_values(runtime, dataset, features);
}
