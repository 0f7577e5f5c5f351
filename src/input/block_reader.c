#include "postgres.h"

#include "miscadmin.h"

#include "input/array_batches.h"
#include "input/block_reader.h"
#include "input/compressed.h"
#include "input/conversion.h"
#include "input/term_rows.h"
#include "input/text/languages.h"
#include "input/text/text_sample.h"
#include "util/arena.h"
#include "util/utf8.h"
#include "utils/memutils.h"

struct BlockReader {
    Job *job;
    Runtime *runtime;
    const Layout *layout;
    const BlockColumns *block;
    Vocabulary vocabulary; /* all zero for dense samples */
    bool borrows_vocabulary;
    TextRules text;

    /* By sample, in the order of arrival. */
    int32 count;
    Sample *samples;
    const char **texts;
    int64_t samples_room, texts_room;

    Arena values;
    TermRows term_rows;
    Shelves *shelves;
    Batches *batches;     /* NULL while the rules are open */
    ArrayBatches *arrays; /* may be NULL */
    const Keys *ids;
    Shape shape;
    int32 shaped_by; /* the first sample that had a shape */
    const char **column_names;
};

static Sample take_dense_sample(BlockReader *self, int32 count)
{
    return (Sample){.values = arena_take(self->runtime, &self->values, sizeof(double) * count),
                    .count = count};
}

static Entry *take_entries(BlockReader *self, int32 count)
{
    return arena_take(self->runtime, &self->values, sizeof(Entry) * count);
}

void require_one_shape(Origin one, const Shape *shape, Origin other, const Shape *its_shape)
{
    if (shape->n_dimensions == 0 || its_shape->n_dimensions == 0 || shapes_equal(shape, its_shape))
        return;

    const char *first = describe_sample(one), *second = describe_sample(other);

    ereport(ERROR, errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
            errmsg("%s has shape %s, but %s has shape %s", first, describe_shape(shape), second,
                   describe_shape(its_shape)),
            errhint("All arrays of a source must have one shape."));
}

static void take_array(void *argument, int32 number, ArrayType *array)
{
    BlockReader *self = argument;
    Sample *sample = &self->samples[number];
    Shape shape = array_shape(array);

    if (self->shape.n_dimensions == 0) {
        self->shape = shape;
        self->shaped_by = number;
    }
    require_one_shape((Origin){{self->ids}, number}, &shape, (Origin){{self->ids}, self->shaped_by},
                      &self->shape);
    *sample = take_dense_sample(self, shape_size(&shape));
    array_to_doubles(array, sample->values);
}

static void read_array(BlockReader *self, Origin origin, const Datum *values, const bool *nulls)
{
    const Column *only = self->block->columns;

    if (nulls[only->index])
        return;

    Datum value = values[only->index];
    struct varlena *stored = self->arrays ? fetch_compressed(value) : NULL;

    if (stored && array_batches_can_take(self->arrays, stored)) {
        self->samples[origin.number] = take_dense_sample(self, shape_size(&self->shape));
        array_batches_add(self->arrays, origin.number, stored, self->samples[origin.number].values);
        return;
    }

    ArrayType *array = as_numbers(stored ? PointerGetDatum(stored) : value, only->type);

    if (ARR_NDIM(array) == 0)
        return;
    self->ids = origin.ids;
    if (self->shape.n_dimensions == 0 && is_number_array_type(only->type))
        self->arrays = array_batches_create(self->job, array, take_array, self);
    take_array(self, origin.number, array);
}

/* A row whose numbers are all NULL is an empty sample. */
static void read_numbers(BlockReader *self, Origin origin, const Datum *values, const bool *nulls)
{
    const Column *columns = self->block->columns;
    int count = self->block->n_columns, n_nulls = 0;

    for (int i = 0; i < count; i++)
        n_nulls += nulls[columns[i].index];
    if (n_nulls == count)
        return;

    Sample sample = self->samples[origin.number] = take_dense_sample(self, count);

    for (int i = 0; i < count; i++)
        sample.values[i] = column_value(&columns[i], values, nulls);
}

static void read_json(BlockReader *self, Origin origin, const Datum *values, const bool *nulls)
{
    const Column *only = self->block->columns;
    Sample *sample = &self->samples[origin.number];

    if (nulls[only->index])
        return;

    Jsonb *object = as_jsonb(values[only->index], only->type);

    sample->entries = take_entries(self, jsonb_sample_size(object, origin));
    sample->count =
        jsonb_to_entries(object, origin, self->vocabulary.features->interner, sample->entries);
}

static void read_keywords(BlockReader *self, Origin origin, const Datum *values, const bool *nulls)
{
    Sample *sample = &self->samples[origin.number];

    if (nulls[self->block->columns->index])
        return;

    ArrayType *keywords = DatumGetArrayTypeP(values[self->block->columns->index]);

    sample->entries = take_entries(self, ArrayGetNItems(ARR_NDIM(keywords), ARR_DIMS(keywords)));
    sample->count =
        keywords_to_entries(keywords, self->vocabulary.features->interner, sample->entries);
}

/* Copies the start of a document, for examples and phrases. */
static const char *keep_text(BlockReader *self, Columns columns)
{
    char text[KEPT_TEXT_BYTES + sizeof("\n\n")];
    int length = 0;

    for (int i = 0; i < columns.count && length < KEPT_TEXT_BYTES - MAX_MULTIBYTE_CHAR_LEN; i++) {
        const struct varlena *start =
            VARATT_IS_COMPRESSED(columns.values[i])
                ? pg_detoast_datum_slice(columns.values[i], 0,
                                         KEPT_TEXT_BYTES + MAX_MULTIBYTE_CHAR_LEN)
                : columns.values[i];
        const char *bytes = VARDATA_ANY(start);

        if (length > 0)
            length = (int)(stpcpy(text + length, "\n\n") - text);

        int taken = pg_mbcliplen(bytes, (int)VARSIZE_ANY_EXHDR(start), KEPT_TEXT_BYTES - length);

        memcpy(text + length, bytes, taken);
        length += taken;
    }
    return arena_copy_string(self->runtime, &self->values, text, length);
}

static const char *keep_for_sample(BlockReader *self, Columns columns)
{
    const char *text = sampled_text(columns);

    return arena_copy_string(self->runtime, &self->values, text, strlen(text));
}

/* Other encodings are converted once at this point too, where an error can name the row. */
static struct varlena *fetch_text(Datum value, Oid type)
{
    if (is_plain_text(type) && GetDatabaseEncoding() == PG_UTF8)
        return fetch_compressed(value);

    struct varlena *text = as_text(value, type);

    (void)text_to_utf8(VARDATA_ANY(text), &(int32){(int32)VARSIZE_ANY_EXHDR(text)});
    return text;
}

Columns text_columns(const BlockColumns *block, const Datum *values, const bool *nulls)
{
    struct varlena **columns = palloc(sizeof(struct varlena *) * block->n_columns);
    int count = 0;

    for (const Column *each = block->columns; each < block->columns + block->n_columns; each++)
        if (!nulls[each->index])
            columns[count++] = block->form == FORM_TEXT
                                   ? fetch_text(values[each->index], each->type)
                                   : PG_DETOAST_DATUM(values[each->index]);
    return (Columns){columns, count};
}

/* Documents become samples only at the end, since other threads find their words meanwhile. */
static void read_document_columns(BlockReader *self, Origin origin, const Datum *values,
                                  const bool *nulls)
{

    Columns columns = text_columns(self->block, values, nulls);

    if (self->layout->keeps_texts && self->batches) {
        RESERVE(self->runtime, self->texts, self->texts_room, self->count);
        self->texts[origin.number] = self->layout->keeps_texts == KEEPS_STARTS
                                         ? keep_text(self, columns)
                                         : keep_for_sample(self, columns);
    }
    if (shelves_add(self->shelves, columns) && self->batches)
        batches_read(self->batches);
}

static void refuse_long_sample(Origin origin)
{
    const char *sample = describe_sample(origin);

    ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("%s has more than %d rows", sample, MAX_INTERNED_KEYS),
            errhint("Add up its repeated features with GROUP BY."));
}

/* A sample only counts its rows here. They are dealt out to the samples at the end. */
static void read_term(BlockReader *self, Origin origin, const Datum *values, const bool *nulls)
{
    const Column *number = self->block->n_columns > 0 ? self->block->columns : NULL;
    int column = self->layout->feature.index;

    if (nulls[column]) {
        if (!number || nulls[number->index])
            return;

        const char *sample = describe_sample(origin);

        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("%s has a value for a NULL feature", sample),
                errhint("A row with NULL for both the feature and the number declares an empty "
                        "sample."));
    }

    int32 feature = keys_add(self->vocabulary.features, values[column]);

    if (++self->samples[origin.number].count > MAX_INTERNED_KEYS)
        refuse_long_sample(origin);
    term_rows_add(self->runtime, &self->term_rows, origin.number, feature,
                  number ? column_value(number, values, nulls) : 1);
}

static void (*const row_readers[])(BlockReader *, Origin, const Datum *, const bool *) = {
    [FORM_JSON] = read_json,
    [FORM_TSVECTOR] = read_document_columns,
    [FORM_TEXT] = read_document_columns,
    [FORM_NUMBERS] = read_numbers,
    [FORM_KEYWORDS] = read_keywords,
    [FORM_ARRAY] = read_array,
    [FORM_TERMS] = read_term,
};

void block_reader_add(BlockReader *self, Origin origin, const Datum *values, const bool *nulls)
{
    self->count = Max(self->count, origin.number + 1);
    RESERVE(self->runtime, self->samples, self->samples_room, self->count);
    row_readers[self->block->form](self, origin, values, nulls);
}

const char **number_column_names(Runtime *runtime, const BlockColumns *block)
{
    const char **names = ALLOCATE(runtime, const char *, block->n_columns);
    Interner *seen = interner_create(runtime, block->n_columns);

    for (int i = 0; i < block->n_columns; i++) {
        names[i] = to_utf8(block->columns[i].name);
        if (interner_add_string(seen, names[i]) != i)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("source has two columns named \"%s\"", block->columns[i].name),
                    errhint("Number columns are features, so give each its own name with AS."));
    }
    interner_release(seen);
    return names;
}

Vocabulary *vocabulary_create(Job *memory, const Layout *layout, const TextRules *text,
                              const NameIndex *known)
{
    Vocabulary *vocabulary = ALLOCATE(&memory->runtime, Vocabulary, 1);

    vocabulary->memory = memory;
    if (has_text(&layout->input)) {
        vocabulary->lexicon = lexicon_create(memory, text, layout->blocks->form == FORM_TSVECTOR);
        vocabulary->lexicon->known = known;
    } else if (!is_dense(&layout->input)) {
        vocabulary->features = keys_create(&memory->runtime, layout->feature.type);
    }
    return vocabulary;
}

static void open_vocabulary(BlockReader *self, const Vocabulary *shared)
{
    self->text.language = self->text.language ? self->text.language : ENGLISH;
    self->vocabulary =
        *(shared ? shared : vocabulary_create(self->job, self->layout, &self->text, NULL));
    if (self->vocabulary.lexicon)
        self->batches = batches_create(self->job, self->vocabulary.lexicon, self->shelves);
}

BlockReader *block_reader_create(Job *job, const Layout *layout, const TextRules *text,
                                 const Vocabulary *vocabulary)
{
    BlockReader *self = ALLOCATE(&job->runtime, BlockReader, 1);

    *self = (BlockReader){
        job,          &job->runtime, layout, layout->blocks, .borrows_vocabulary = vocabulary,
        .text = *text};
    self->text.is_learning = false;

    bool holds_all = text->is_learning && self->block->form == FORM_TEXT &&
                     (learns_from_text(text) || layout->keeps_texts == KEEPS_SOME_STARTS);

    if (has_text(&layout->input))
        self->shelves = shelves_create(job, text, self->block->form == FORM_TSVECTOR, holds_all);
    if (!holds_all)
        open_vocabulary(self, vocabulary);
    if (self->block->form == FORM_NUMBERS) {
        self->column_names = number_column_names(self->runtime, self->block);
        self->shape = (Shape){1, {self->block->n_columns}};
    }
    return self;
}

size_t block_reader_pending_bytes(const BlockReader *self)
{
    /* A word has several pieces, and a pair is often new and then needs a name. */
    const size_t word_bytes = 8, pieces_bytes = 64, pair_bytes = 160;
    const Lexicon *lexicon = self->vocabulary.lexicon;

    if (!lexicon)
        return 0;
    return batches_count_words(self->batches) *
           (word_bytes + lexicon->has_pieces * pieces_bytes +
            lexicon->has_pairs * (lexicon->known ? sizeof(Entry) : pair_bytes));
}

/* About so many documents keep their starts for titles. */
#define TEXTS_FOR_TITLES 20000

static void keep_some_texts(BlockReader *self, const double *lots)
{
    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "nnmf text", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(scratch);

    self->texts = ALLOCATE(self->runtime, const char *, self->count);
    for (int32 number = 0; number < self->count; number++) {
        if (lots[number] * self->count <= TEXTS_FOR_TITLES)
            self->texts[number] = keep_text(self, shelves_document(self->shelves, number));
        MemoryContextReset(scratch);
        CHECK_FOR_INTERRUPTS();
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(scratch);
}

static void read_held_documents(BlockReader *self, const SortedKeys *ids)
{
    double *lots = ALLOCATE(self->runtime, double, self->count);

    for (int32 number = 0; number < self->count; number++) {
        lots[number] = draw_of(ids->names[ids->positions[number]], TEXT_SAMPLE_SEED);
        CHECK_FOR_INTERRUPTS();
    }

    TextSample sample = text_sample_of_shelves(self->runtime, self->shelves, lots, self->count);

    self->text = learn_text_rules(self->job, &sample, self->text);
    text_sample_release(self->runtime, &sample);
    open_vocabulary(self, NULL);
    if (self->layout->keeps_texts)
        keep_some_texts(self, lots);
    RELEASE(self->runtime, lots);
}

static void end_documents(BlockReader *self, int64 fewest, Dataset *dataset)
{
    Lexicon *lexicon = self->vocabulary.lexicon;
    Corpus corpus = batches_finish(self->batches);
    CountedDocuments counted = {0};

    if (self->borrows_vocabulary) {
        counted.samples = documents_with_known_features(self->runtime, lexicon, corpus);
        counted.names = (const char **)lexicon->known->names;
        counted.n_features = lexicon->known->n_distinct;
    } else {
        counted = documents_with_features(self->runtime, lexicon, corpus, fewest);
    }
    RELEASE(self->runtime, self->samples);
    self->samples = counted.samples;
    /* Counts come in the order of their features, and are all valid. */
    dataset->state = DATASET_TIDY;
    dataset->feature_names = counted.names;
    dataset->displays = counted.displays;
    dataset->words = counted.dropped;
    dataset->matrix.n_features = dataset->n_feature_numbers = counted.n_features;
}

static void end_sparse(BlockReader *self, Dataset *dataset)
{
    Keys *keys = self->vocabulary.features;

    if (self->borrows_vocabulary) {
        dataset->unsorted_names = keys->interner;
        return;
    }

    SortedKeys features = keys_sort(keys);

    dataset->feature_names = features.names;
    dataset->feature_numbers = features.positions;
    dataset->n_feature_numbers = interner_count(keys->interner);
    dataset->matrix.n_features = features.count;
    keys_release(keys);
}

static void end_dense(const BlockReader *self, Dataset *dataset)
{
    dataset->matrix.dense = true;
    dataset->matrix.n_features = shape_size(&self->shape);
    dataset->shape = self->shape;
    dataset->feature_names = self->column_names;
}

/*
 * Puts the samples in the order of their ids. Several of a term table's arrivals can have one id,
 * if they differ only in bytes that no text shows.
 */
static void order_samples(BlockReader *self, const SortedKeys *ids, Dataset *dataset)
{
    dataset->matrix.samples = ALLOCATE(self->runtime, Sample, ids->count);
    dataset->texts =
        self->layout->keeps_texts ? ALLOCATE(self->runtime, const char *, ids->count) : NULL;
    for (int32 number = 0; number < self->count; number++) {
        int32 j = ids->positions[number], earlier = dataset->matrix.samples[j].count;

        dataset->matrix.samples[j] = self->samples[number];
        if ((dataset->matrix.samples[j].count += earlier) > MAX_INTERNED_KEYS)
            refuse_long_sample(origin_of_id(ids->names[j]));
        if (dataset->texts)
            dataset->texts[j] = self->texts[number];
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(self->runtime, self->samples);
    RELEASE(self->runtime, self->texts);
    if (self->block->form == FORM_TERMS)
        term_rows_distribute(self->runtime, &self->term_rows, ids->positions, &dataset->matrix);
}

void block_reader_flush(BlockReader *self)
{
    if (self->arrays)
        array_batches_finish(self->arrays);
    if (self->shelves)
        shelves_close(self->shelves);
}

void block_reader_end(BlockReader *self, const SortedKeys *ids, int64 fewest, Dataset *dataset)
{
    if (self->shelves && !self->batches)
        read_held_documents(self, ids);
    if (self->vocabulary.lexicon)
        end_documents(self, fewest, dataset);
    else if (self->vocabulary.features)
        end_sparse(self, dataset);
    else
        end_dense(self, dataset);
    dataset->text = self->text;
    order_samples(self, ids, dataset);
}
