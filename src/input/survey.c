#include "postgres.h"

#include "input/conversion.h"
#include "input/numbers.h"
#include "input/reading.h"
#include "input/remote.h"
#include "input/survey.h"
#include "input/tidy.h"
#include "utils/lsyscache.h"

#define MOST_ROWS 20000
#define MOST_TEXTS 1000

/* Reading stops at this part of the memory, so that long rows leave room to end the reading. */
#define PART_OF_MEMORY 8

typedef struct Survey {
    Source *source;
    Reading *reading;
    size_t most_bytes;
} Survey;

static void survey_row(void *argument, const Datum *values, const bool *nulls)
{
    const Survey *self = argument;

    reading_add(self->reading, values, nulls);
    self->source->is_stopped =
        self->source->job->heap.used + reading_pending_bytes(self->reading) > self->most_bytes;
}

/* Shards send only sums, and a survey would fetch their rows. A term table is fetched anyway. */
static bool stays_on_shards(const Source *source, const Layout *layout)
{
    return !is_term_table(layout) && (reads_citus_tables(source) || foreign_scans_of(source));
}

Dataset read_survey(Job *job, const Source *source, const Layout *layout, const Rules *rules)
{
    TextRules text = rules->text;

    /* Words are learned from the overview, so here text is only checked for numbers. */
    text.is_learning = true;
    text.finds_languages = false;
    text.boilerplate = BOILERPLATE_KEEP;

    Survey self = {
        source_derive(job,
                      psprintf("SELECT * FROM %s ORDER BY pg_catalog.hashtext(c0::pg_catalog.text "
                               "COLLATE pg_catalog.\"C\") LIMIT %d",
                               source_subquery(source),
                               has_text(&layout->input) ? MOST_TEXTS : MOST_ROWS),
                      false),
        reading_begin(job, layout, &text, NULL), heap_room(&job->heap) / PART_OF_MEMORY};

    require_same_columns(source->columns, self.source->columns);
    if (!stays_on_shards(source, layout))
        source_scan(self.source, NULL, survey_row, &self);

    Dataset dataset = reading_end(self.reading, 1);

    if (dataset.state == DATASET_READ)
        dataset_tidy(&job->runtime, &dataset, rules);
    return dataset;
}

typedef struct Probe {
    Source *source;
    Oid type;
} Probe;

static void probe_row(void *argument, const Datum *values, const bool *nulls)
{
    const Probe *self = argument;
    ArrayType *array = as_numbers(*values, self->type);
    int32 count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
    double *numbers = palloc(sizeof(double) * count);

    array_to_doubles(array, numbers);
    for (int32 i = 0; i < count; i++)
        self->source->is_stopped |= numbers[i] < 0;
}

bool has_negatives(const Source *source, const Layout *layout)
{
    const Column *array = layout->blocks->columns;
    Probe self = {
        source_derive(source->job,
                      psprintf("SELECT c%d FROM %s WHERE c%d IS NOT NULL LIMIT %d", array->index,
                               source_subquery(source), array->index, MOST_ROWS),
                      false),
        array->type};

    if (getBaseType(TupleDescAttr(self.source->columns, 0)->atttypid) != array->type)
        require_same_columns(source->columns, self.source->columns);
    source_scan(self.source, NULL, probe_row, &self);
    return self.source->is_stopped;
}
