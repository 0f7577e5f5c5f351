#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "input/column_reader.h"
#include "input/conversion.h"
#include "input/facet_reader.h"
#include "input/labelling.h"
#include "input/number_texts.h"
#include "input/reading.h"
#include "util/arena.h"
#include "util/utf8.h"
#include "utils/lsyscache.h"

/* What a sample has beside its values. Until the end, samples and labels go by their arrival. */
typedef struct Arrival {
    int32 label;
    double weight; /* NaN until it has been read */

} Arrival;

struct Reading {
    Job *job;
    Runtime *runtime;
    const Layout *layout;
    Keys *ids;
    Labelling *labelling;
    FacetReader *facets;
    NumberTexts *number_texts; /* NULL unless it is to learn from text */
    Datum row_id;
    Arrival *arrivals;
    int32 count;
    int64_t capacity;
    BlockReader *reader;   /* of the first block */
    ColumnReader *columns; /* of the others, or NULL */
    bool has_vocabulary;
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

/* Numbers a row's id. Only a term table may come back to an id. */
static Origin admit_sample(Reading *reading, const Datum *values, const bool *nulls)
{
    if (nulls[0])
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("source has a NULL id"),
                errdetail("The first column, \"%s\", is the id.", reading->layout->id.name),
                errhint("Put a column first that is never NULL."));

    Origin origin = {{reading->ids}, keys_add(reading->ids, values[0])};

    if (origin.number == reading->count) {
        RESERVE(reading->runtime, reading->arrivals, reading->capacity, reading->count + 1);
        reading->arrivals[reading->count++] = (Arrival){.label = NO_LABEL, .weight = NAN};
        progress_samples(&reading->job->progress, reading->count);
    } else if (!is_term_table(reading->layout)) {
        refuse_repeated_id(origin);
    }
    return origin;
}

static void read_label(Reading *reading, Origin origin, Datum value)
{
    Labelling *labelling = reading->labelling;
    int32 label = labelling_add(labelling, value), *own = &reading->arrivals[origin.number].label;

    if (label == NO_LABEL)
        return;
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

/* PostgreSQL's errors about a text's encoding do not say which row has it. */
static void name_sample(void *argument)
{
    const Reading *reading = argument;
    Oid output;
    bool is_varlena;

    if (geterrcode() != ERRCODE_UNTRANSLATABLE_CHARACTER &&
        geterrcode() != ERRCODE_CHARACTER_NOT_IN_REPERTOIRE)
        return;
    getTypeOutputInfo(reading->layout->id.type, &output, &is_varlena);
    errcontext("reading sample \"%s\"", OidOutputFunctionCall(output, reading->row_id));
}

void reading_add(void *argument, const Datum *values, const bool *nulls)
{
    Reading *reading = argument;
    const Layout *layout = reading->layout;

    Origin origin = admit_sample(reading, values, nulls);
    ErrorContextCallback context = {error_context_stack, name_sample, reading};

    reading->row_id = values[0];
    error_context_stack = &context;

    if (has_column(layout->label) && !nulls[layout->label.index])
        read_label(reading, origin, values[layout->label.index]);
    if (has_column(layout->weight))
        set_weight(origin, &reading->arrivals[origin.number].weight,
                   column_value(&layout->weight, values, nulls));

    if (reading->facets)
        facet_reader_add(reading->facets, origin, values, nulls);
    block_reader_add(reading->reader, origin, values, nulls);
    if (reading->columns)
        column_reader_add(reading->columns, origin, values, nulls);
    if (reading->number_texts)
        number_texts_add(reading->number_texts, values, nulls);
    error_context_stack = context.previous;
}

static void order_labels(Reading *reading, const SortedKeys *ids, Dataset *dataset)
{
    int32 *classes = labelling_end(reading->labelling, dataset);

    dataset->labels = ALLOCATE(reading->runtime, int32, ids->count);
    for (int32 j = 0; j < ids->count; j++)
        dataset->labels[j] = NO_LABEL;
    for (int32 number = 0; number < reading->count; number++) {
        int32 j = ids->positions[number], label = reading->arrivals[number].label;

        if (label == NO_LABEL)
            continue;
        label = classes[label];
        if (dataset->labels[j] != NO_LABEL && dataset->labels[j] != label)
            refuse_two_labels(origin_of_id(ids->names[j]),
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

        set_weight(origin_of_id(ids->names[j]), &weights[j], reading->arrivals[number].weight);
    }
    return weights;
}

/* Ids that differ only in bytes that their text does not show are one id. */
static void refuse_hidden_repeats(const Reading *reading, const SortedKeys *ids)
{
    bool *seen = ALLOCATE(reading->runtime, bool, ids->count);

    for (int32 number = 0; number < reading->count; number++) {
        if (seen[ids->positions[number]])
            refuse_repeated_id(origin_of_id(ids->names[ids->positions[number]]));
        seen[ids->positions[number]] = true;
    }
}

Reading *reading_begin(Job *job, const Layout *layout, const TextRules *text,
                       const Vocabulary *vocabulary)
{
    Runtime *runtime = &job->runtime;
    Reading *reading = ALLOCATE(runtime, Reading, 1);

    *reading = (Reading){job, runtime, layout, .ids = keys_create(runtime, layout->id.type)};
    if (has_column(layout->label))
        reading->labelling = labelling_create(runtime, layout);
    if (text->is_learning && reads_text(layout))
        reading->number_texts = number_texts_create(runtime, layout->blocks);
    reading->facets = facet_reader_create(runtime, layout);
    reading->reader = block_reader_create(job, layout, text, vocabulary);
    reading->columns = is_mixed(&layout->input) ? column_reader_create(runtime, layout) : NULL;
    reading->has_vocabulary = vocabulary;
    return reading;
}

int32 reading_count(const Reading *reading)
{
    return reading->count;
}

size_t reading_pending_bytes(const Reading *reading)
{
    return block_reader_pending_bytes(reading->reader);
}

Dataset reading_end(Reading *reading, int64 fewest)
{
    const Layout *layout = reading->layout;

    block_reader_flush(reading->reader);

    SortedKeys ids = keys_sort(reading->ids);
    Dataset dataset = {.matrix.n_samples = ids.count, .ids = ids.names};

    keys_release(reading->ids);
    if (reading->number_texts)
        dataset.column_of_numbers = number_texts_find(reading->number_texts);
    if (ids.count < reading->count && !is_term_table(layout))
        refuse_hidden_repeats(reading, &ids);
    block_reader_end(reading->reader, &ids, fewest, &dataset);
    if (reading->columns)
        column_reader_end(reading->columns, ids.positions, &dataset);
    if (reading->columns && !reading->has_vocabulary)
        dataset_take_values(reading->runtime, &dataset);
    if (has_column(layout->label))
        order_labels(reading, &ids, &dataset);
    if (has_column(layout->weight))
        dataset.matrix.weights = order_weights(reading, &ids);
    if (reading->facets)
        facet_reader_end(reading->facets, ids.positions, &dataset);
    RELEASE(reading->runtime, ids.positions);
    RELEASE(reading->runtime, reading->arrivals);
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

Reading *read_to_learn(const Source *source, const Layout *layout, TextRules text)
{
    text.is_learning = true;
    return read_source(source, layout, &text, NULL);
}
