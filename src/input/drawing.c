#include "postgres.h"

#include <math.h>

#include "access/detoast.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "core/data/random.h"
#include "input/drawing.h"
#include "input/id_sort.h"
#include "util/utf8.h"

/* What a row needs once it has been read, beside its values. */
#define BYTES_PER_ROW 32

/* The rows wait in a store, which may spill to disk, until it is known how large they are. */
typedef struct Spool {
    Tuplestorestate *store;
    TupleDesc columns;
    double bytes;
} Spool;

static void spool_row(void *argument, const Datum *values, const bool *nulls)
{
    Spool *self = argument;

    tuplestore_putvalues(self->store, self->columns, (Datum *)values, (bool *)nulls);
    self->bytes += BYTES_PER_ROW;
    for (int i = 0; i < self->columns->natts; i++)
        if (!nulls[i] && TupleDescAttr(self->columns, i)->attlen == -1)
            self->bytes += (double)toast_raw_datum_size(values[i]);
}

static bool is_drawn(const TupleTableSlot *row, double fraction)
{
    const FormData_pg_attribute *id = TupleDescAttr(row->tts_tupleDescriptor, 0);

    return fraction == 1 || row->tts_isnull[0] ||
           random_uniform(datum_image_hash(row->tts_values[0], id->attbyval, id->attlen), 0) <=
               fraction;
}

/* Checks all rows for repeated ids, since the reading will see only those that are drawn. */
static void refuse_repeats(Job *job, Oid id_type, Tuplestorestate *store, TupleTableSlot *row,
                           MemoryContext row_memory)
{
    IdSort ids = id_sort_begin(job, id_type, 0);
    Oid output;
    bool is_varlena, is_null;

    getTypeOutputInfo(id_type, &output, &is_varlena);
    while (tuplestore_gettupleslot(store, true, false, row)) {
        Datum id = slot_getattr(row, 1, &is_null);
        MemoryContext caller = MemoryContextSwitchTo(row_memory);

        if (!is_null)
            id_sort_add(&ids, to_utf8(OidOutputFunctionCall(output, id)), NULL);
        MemoryContextSwitchTo(caller);
        MemoryContextReset(row_memory);
        CHECK_FOR_INTERRUPTS();
    }
    while (id_sort_next(&ids, NULL))
        continue;
    tuplestore_rescan(store);
}

Reading *read_drawn(const Source *source, const Layout *layout, const TextRules *text,
                    double most_bytes, double *fraction)
{
    Job *job = source->job;
    Spool spool = {tuplestore_begin_heap(false, false, work_mem), source->columns};
    TupleTableSlot *row = MakeSingleTupleTableSlot(source->columns, &TTSOpsMinimalTuple);
    MemoryContext row_memory =
        AllocSetContextCreate(job->heap.context, "nnmf row", ALLOCSET_DEFAULT_SIZES);

    job->runtime.report(&job->runtime, PHASE_READING, 0, NAN);
    source_scan(source, NULL, spool_row, &spool);
    *fraction = spool.bytes > most_bytes ? most_bytes / spool.bytes : 1;
    if (*fraction < 1 && !is_term_table(layout))
        refuse_repeats(job, layout->id.type, spool.store, row, row_memory);

    Reading *reading = reading_begin(job, layout, text, NULL);

    while (tuplestore_gettupleslot(spool.store, true, false, row)) {
        slot_getallattrs(row);

        MemoryContext caller = MemoryContextSwitchTo(row_memory);

        if (is_drawn(row, *fraction))
            reading_add(reading, row->tts_values, row->tts_isnull);
        MemoryContextSwitchTo(caller);
        MemoryContextReset(row_memory);
        CHECK_FOR_INTERRUPTS();
    }
    ExecDropSingleTupleTableSlot(row);
    tuplestore_end(spool.store);
    return reading;
}
