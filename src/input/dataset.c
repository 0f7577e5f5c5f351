#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "input/conversion.h"
#include "input/dataset.h"
#include "input/labelling.h"
#include "input/numbers.h"
#include "input/term_rows.h"
#include "util/arena.h"
#include "util/utf8.h"

/* Until the end, samples, features and labels are numbered in the order of their arrival. */
typedef struct Arrival {
    Sample sample;
    int32 label;
    double weight; /* NaN until it has been read */
    const char *text;
    double day;
} Arrival;

struct Reading {
    Job *job;
    Runtime *runtime;
    const Layout *layout;
    Keys *ids, *features;
    Labelling labelling;
    Arrival *arrivals;
    int32 count;
    int64_t capacity;
    Arena values;
    TermRows term_rows;
    Lexicon *lexicon;
    bool borrows_features;
    Batches *batches;
    Shape shape;
    int32 shaped_by; /* the first sample that had a shape */
    const char **column_names;
};

void refuse_repeated_id(Origin origin)
{
    const char *sample = describe_sample(origin);

    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
            errmsg("%s is in the source more than once", sample),
            errdetail("The first column is the id, and only a term table may repeat it."),
            errhint("For a term table, name the feature column: "
                    "SELECT doc, word AS feature, n FROM counts."));
}

static void refuse_two_labels(Origin origin, const char *one, const char *other)
{
    const char *sample = describe_sample(origin);

    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
            errmsg("%s has two labels, \"%s\" and \"%s\"", sample, one, other),
            errhint("Give all rows of a sample the same label, or NULL."));
}

static Origin admit_sample(Reading *reading, const Datum *values, const bool *nulls)
{
    if (nulls[0])
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("source has a NULL id"),
                errdetail("The first column, \"%s\", is the id.", reading->layout->id.name),
                errhint("Put a column first that is never NULL."));

    Origin origin = {reading->ids, keys_add(reading->ids, values[0])};

    if (origin.number == reading->count) {
        RESERVE(reading->runtime, reading->arrivals, reading->capacity, reading->count + 1);
        reading->arrivals[reading->count++] =
            (Arrival){.label = NO_LABEL, .weight = NAN, .day = NAN};
        progress_samples(&reading->job->progress, reading->count);
    } else if (reading->layout->form != FORM_TERMS) {
        refuse_repeated_id(origin);
    }
    return origin;
}

static void read_label(Reading *reading, Origin origin, Datum value)
{
    const Labelling *labelling = &reading->labelling;
    int32 label = labelling_add(labelling, value), *own = &reading->arrivals[origin.number].label;

    if (*own != NO_LABEL && *own != label)
        refuse_two_labels(origin, labelling_describe(labelling, *own),
                          labelling_describe(labelling, label));
    *own = label;
}

static void set_weight(Origin origin, double *own, double weight)
{
    if (!(weight >= 0 && weight <= MAX_SAMPLE_WEIGHT) || (!isnan(*own) && *own != weight))
        refuse_weight(origin, *own, weight);
    *own = weight;
}

static Sample take_dense_sample(Reading *reading, int32 count)
{
    return (Sample){.values =
                        arena_take(reading->runtime, &reading->values, sizeof(double) * count),
                    .count = count};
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

static Sample read_array(Reading *reading, Origin origin, ArrayType *array)
{
    Shape shape = array_shape(array);

    if (shape.n_dimensions == 0)
        return (Sample){0};
    if (reading->shape.n_dimensions == 0) {
        reading->shape = shape;
        reading->shaped_by = origin.number;
    }
    require_one_shape(origin, &shape, (Origin){reading->ids, reading->shaped_by}, &reading->shape);

    Sample sample = take_dense_sample(reading, shape_size(&shape));

    array_to_doubles(array, sample.values);
    return sample;
}

static inline double column_value(const Column *column, const Datum *values, const bool *nulls)
{
    return nulls[column->index] ? UNKNOWN_VALUE
                                : number_to_double(values[column->index], column->type);
}

static Sample read_numbers(Reading *reading, const Datum *values, const bool *nulls)
{
    const Column *columns = reading->layout->values;
    int count = reading->layout->n_values, n_nulls = 0;

    for (int i = 0; i < count; i++)
        n_nulls += nulls[columns[i].index];
    if (n_nulls == count)
        return (Sample){0};

    Sample sample = take_dense_sample(reading, count);

    for (int i = 0; i < count; i++)
        sample.values[i] = column_value(&columns[i], values, nulls);
    return sample;
}

static Sample read_jsonb(Reading *reading, Origin origin, Jsonb *object)
{
    Entry *entries = arena_take(reading->runtime, &reading->values,
                                sizeof(Entry) * jsonb_sample_size(object, origin));

    return (Sample){
        .entries = entries,
        .count = jsonb_to_entries(object, origin, reading->features->interner, entries),
    };
}

static Sample read_keywords(Reading *reading, ArrayType *keywords)
{
    Entry *entries =
        arena_take(reading->runtime, &reading->values,
                   sizeof(Entry) * ArrayGetNItems(ARR_NDIM(keywords), ARR_DIMS(keywords)));

    return (Sample){.entries = entries,
                    .count = keywords_to_entries(keywords, reading->features->interner, entries)};
}

static const char *keep_text(Reading *reading, Columns columns)
{
    char text[KEPT_TEXT_BYTES + sizeof("\n\n")];
    int length = 0;

    for (int i = 0; i < columns.count && length < KEPT_TEXT_BYTES - MAX_MULTIBYTE_CHAR_LEN; i++) {
        const char *bytes = VARDATA_ANY(columns.values[i]);

        if (length > 0)
            length = (int)(stpcpy(text + length, "\n\n") - text);

        int taken = pg_mbcliplen(bytes, (int)VARSIZE_ANY_EXHDR(columns.values[i]),
                                 KEPT_TEXT_BYTES - length);

        memcpy(text + length, bytes, taken);
        length += taken;
    }
    return arena_copy_string(reading->runtime, &reading->values, text, length);
}

static void read_columns(Reading *reading, Origin origin, const Datum *values, const bool *nulls)
{
    const Layout *layout = reading->layout;
    struct varlena **columns = palloc(sizeof(struct varlena *) * layout->n_values);
    int count = 0;

    for (const Column *each = layout->values; each < layout->values + layout->n_values; each++)
        if (!nulls[each->index])
            columns[count++] = layout->form == FORM_TEXT ? as_text(values[each->index], each->type)
                                                         : PG_DETOAST_DATUM(values[each->index]);
    if (layout->keeps_texts)
        reading->arrivals[origin.number].text = keep_text(reading, (Columns){columns, count});
    batches_add(reading->batches, (Columns){columns, count});
}

static void refuse_long_sample(Origin origin)
{
    const char *sample = describe_sample(origin);

    ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("%s has more than %d rows", sample, MAX_INTERNED_KEYS),
            errhint("Add up its repeated features with GROUP BY."));
}

static void read_term(Reading *reading, Origin origin, const Datum *values, const bool *nulls)
{
    const Layout *layout = reading->layout;
    const Column *number = layout->n_values > 0 ? &layout->values[0] : NULL;

    if (nulls[layout->feature.index]) {
        if (!number || nulls[number->index])
            return;

        const char *sample = describe_sample(origin);

        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("%s has a value for a NULL feature", sample),
                errhint("A row with NULL for both the feature and the number declares an empty "
                        "sample."));
    }

    int32 feature = keys_add(reading->features, values[layout->feature.index]);

    if (++reading->arrivals[origin.number].sample.count > MAX_INTERNED_KEYS)
        refuse_long_sample(origin);
    term_rows_add(
        reading->runtime, &reading->term_rows,
        (TermRow){origin.number, {feature, number ? column_value(number, values, nulls) : 1}});
}

void reading_add(void *argument, const Datum *values, const bool *nulls)
{
    Reading *reading = argument;
    const Layout *layout = reading->layout;
    const Column *only = layout->values;
    Origin origin = admit_sample(reading, values, nulls);
    Sample *sample = &reading->arrivals[origin.number].sample;

    if (layout->label.index != NO_COLUMN && !nulls[layout->label.index])
        read_label(reading, origin, values[layout->label.index]);
    if (layout->weight.index != NO_COLUMN)
        set_weight(origin, &reading->arrivals[origin.number].weight,
                   column_value(&layout->weight, values, nulls));

    if (layout->time.index != NO_COLUMN && !nulls[layout->time.index])
        reading->arrivals[origin.number].day =
            fmin(reading->arrivals[origin.number].day,
                 as_day(values[layout->time.index], layout->time.type));
    if (layout->form == FORM_TERMS)
        read_term(reading, origin, values, nulls);
    else if (layout->form == FORM_NUMBERS)
        *sample = read_numbers(reading, values, nulls);
    else if (layout->kind == KIND_DOCUMENT)
        read_columns(reading, origin, values, nulls);
    else if (nulls[only->index])
        return;
    else if (layout->form == FORM_ARRAY)
        *sample = read_array(reading, origin, as_numbers(values[only->index], only->type));
    else if (layout->form == FORM_KEYWORDS)
        *sample = read_keywords(reading, DatumGetArrayTypeP(values[only->index]));
    else
        *sample = read_jsonb(reading, origin, as_jsonb(values[only->index], only->type));
}

const char **number_column_names(Runtime *runtime, const Layout *layout)
{
    const char **names = ALLOCATE(runtime, const char *, layout->n_values);
    Interner *seen = interner_create(runtime, layout->n_values);

    for (int i = 0; i < layout->n_values; i++) {
        names[i] = to_utf8(layout->values[i].name);
        if (interner_add_string(seen, names[i]) != i)
            ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                    errmsg("source has two columns named \"%s\"", layout->values[i].name),
                    errhint("Number columns are features, so give each its own name with AS."));
    }
    interner_release(seen);
    return names;
}

static void order_labels(Reading *reading, const SortedKeys *ids, Dataset *dataset)
{
    int32 *classes = labelling_end(&reading->labelling, dataset);

    dataset->labels = ALLOCATE(reading->runtime, int32, ids->count);
    for (int32 j = 0; j < ids->count; j++)
        dataset->labels[j] = NO_LABEL;
    for (int32 number = 0; number < reading->count; number++) {
        int32 j = ids->positions[number], label = reading->arrivals[number].label;

        if (label == NO_LABEL)
            continue;
        label = classes[label];
        if (dataset->labels[j] != NO_LABEL && dataset->labels[j] != label)
            refuse_two_labels((Origin){.id = ids->names[j]},
                              from_utf8(class_name(dataset, dataset->labels[j])),
                              from_utf8(class_name(dataset, label)));
        dataset->labels[j] = label;
    }
    RELEASE(reading->runtime, classes);
}

static const double *order_weights(const Reading *reading, const SortedKeys *ids)
{
    double *weights = ALLOCATE(reading->runtime, double, ids->count);

    for (int32 j = 0; j < ids->count; j++)
        weights[j] = NAN;
    for (int32 number = 0; number < reading->count; number++) {
        int32 j = ids->positions[number];

        set_weight((Origin){.id = ids->names[j]}, &weights[j], reading->arrivals[number].weight);
    }
    return weights;
}

/* Ids that differ only in bytes that their text does not show are one id. */
static void order_samples(Reading *reading, Dataset *dataset)
{
    Runtime *runtime = reading->runtime;
    SortedKeys ids = keys_sort(reading->ids);
    bool *seen = ALLOCATE(runtime, bool, ids.count);

    dataset->ids = ids.names;
    dataset->texts =
        reading->layout->keeps_texts ? ALLOCATE(runtime, const char *, ids.count) : NULL;
    dataset->days =
        reading->layout->time.index != NO_COLUMN ? ALLOCATE(runtime, double, ids.count) : NULL;
    dataset->matrix.n_samples = ids.count;
    dataset->matrix.samples = ALLOCATE(runtime, Sample, ids.count);
    for (int32 number = 0; number < reading->count; number++) {
        int32 j = ids.positions[number];
        Sample *sample = &dataset->matrix.samples[j];

        if (!seen[j])
            *sample = reading->arrivals[number].sample;
        else if (reading->layout->form != FORM_TERMS)
            refuse_repeated_id((Origin){.id = ids.names[j]});
        else if ((sample->count += reading->arrivals[number].sample.count) > MAX_INTERNED_KEYS)
            refuse_long_sample((Origin){.id = ids.names[j]});
        seen[j] = true;
        if (dataset->texts)
            dataset->texts[j] = reading->arrivals[number].text;
        if (dataset->days)
            dataset->days[j] = reading->arrivals[number].day;
        CHECK_FOR_INTERRUPTS();
    }
    if (reading->layout->form == FORM_TERMS)
        term_rows_distribute(runtime, &reading->term_rows, ids.positions, &dataset->matrix);
    if (reading->labelling.labels)
        order_labels(reading, &ids, dataset);
    if (reading->layout->weight.index != NO_COLUMN)
        dataset->matrix.weights = order_weights(reading, &ids);
    keys_release(reading->ids);
    RELEASE(runtime, seen);
    RELEASE(runtime, ids.positions);
    RELEASE(runtime, reading->arrivals);
}

static void order_features(Reading *reading, Dataset *dataset)
{
    SortedKeys features = keys_sort(reading->features);

    dataset->feature_names = features.names;
    dataset->feature_numbers = features.positions;
    dataset->n_feature_numbers = interner_count(reading->features->interner);
    dataset->matrix.n_features = features.count;
    keys_release(reading->features);
}

static void count_documents(Reading *reading, int64 fewest, Dataset *dataset)
{
    Corpus corpus = batches_finish(reading->batches);
    CountedDocuments counted = {0};

    if (reading->borrows_features) {
        counted.samples = documents_with_known_features(reading->runtime, reading->lexicon, corpus);
        counted.names = (const char **)reading->lexicon->known->names;
        counted.n_features = reading->lexicon->known->n_distinct;
    } else {
        counted = documents_with_features(reading->runtime, reading->lexicon, corpus, fewest);
    }

    /* Counts come in the order of their features, and are all valid. */
    dataset->state = DATASET_TIDY;
    for (int32 number = 0; number < reading->count; number++)
        reading->arrivals[number].sample = counted.samples[number];
    RELEASE(reading->runtime, counted.samples);
    dataset->feature_names = counted.names;
    dataset->displays = counted.displays;
    dataset->words = counted.dropped;
    dataset->matrix.n_features = dataset->n_feature_numbers = counted.n_features;
}

Vocabulary *vocabulary_create(Job *memory, const Layout *layout, const TextRules *text,
                              const NameIndex *known)
{
    Vocabulary *vocabulary = ALLOCATE(&memory->runtime, Vocabulary, 1);

    vocabulary->memory = memory;
    if (layout->kind == KIND_DOCUMENT) {
        vocabulary->lexicon = lexicon_create(memory, text, layout->form == FORM_TSVECTOR);
        vocabulary->lexicon->known = known;
    } else {
        vocabulary->features = keys_create(&memory->runtime, layout->feature.type);
    }
    return vocabulary;
}

Reading *reading_begin(Job *job, const Layout *layout, const TextRules *text,
                       const Vocabulary *vocabulary)
{
    Runtime *runtime = &job->runtime;
    Reading *reading = ALLOCATE(runtime, Reading, 1);

    *reading = (Reading){job, runtime, layout, .ids = keys_create(runtime, layout->id.type)};
    if (layout->label.index != NO_COLUMN)
        reading->labelling = labelling_create(runtime, layout);
    reading->borrows_features = vocabulary != NULL;
    if (!vocabulary && layout->kind != KIND_DENSE)
        vocabulary = vocabulary_create(job, layout, text, NULL);
    if (vocabulary) {
        reading->features = vocabulary->features;
        reading->lexicon = vocabulary->lexicon;
    }
    if (reading->lexicon)
        reading->batches = batches_create(job, reading->lexicon);
    if (layout->form == FORM_NUMBERS) {
        reading->column_names = number_column_names(runtime, layout);
        reading->shape = (Shape){1, {layout->n_values}};
    }
    return reading;
}

int32 reading_count(const Reading *reading)
{
    return reading->count;
}

size_t reading_pending_bytes(const Reading *reading)
{
    /* A word has several pieces, and a pair is often new and then needs a name. */
    const size_t word_bytes = 8, pieces_bytes = 64, pair_bytes = 160;
    const Lexicon *lexicon = reading->lexicon;

    if (!lexicon)
        return 0;
    return batches_count_words(reading->batches) *
           (word_bytes + lexicon->has_pieces * pieces_bytes +
            lexicon->has_pairs * (lexicon->known ? sizeof(Entry) : pair_bytes));
}

Dataset reading_end(Reading *reading, int64 fewest)
{
    Kind kind = reading->layout->kind;
    Dataset dataset = {
        .kind = kind, .matrix.dense = kind == KIND_DENSE, .feature_names = reading->column_names};

    if (kind == KIND_DOCUMENT)
        count_documents(reading, fewest, &dataset);
    order_samples(reading, &dataset);

    if (kind == KIND_DENSE) {
        dataset.shape = reading->shape;
        dataset.matrix.n_features = shape_size(&reading->shape);
    } else if (kind == KIND_SPARSE && reading->borrows_features) {
        dataset.unsorted_names = reading->features->interner;
    } else if (kind == KIND_SPARSE) {
        order_features(reading, &dataset);
    }
    return dataset;
}

Reading *read_source(const Source *source, const Layout *layout, const TextRules *text,
                     const Vocabulary *vocabulary)
{
    Runtime *runtime = &source->job->runtime;
    Reading *reading = reading_begin(source->job, layout, text, vocabulary);

    runtime->report(runtime, PHASE_READING, 0, NAN);
    source_scan(source, NULL, reading_add, reading);
    return reading;
}
