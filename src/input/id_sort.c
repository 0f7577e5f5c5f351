#include "postgres.h"

#include "input/id_sort.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"

#if PG_VERSION_NUM < 160000
#define tuplesort_getdatum(sort, forward, copy, value, is_null, abbreviation)                      \
    tuplesort_getdatum(sort, forward, value, is_null, abbreviation)
#endif

/* An item is a key's prefix, the id with its zero byte, and the result. Its bytes give the order.
 */
static const char *id_of(const bytea *item)
{
    return VARDATA(item) + sizeof(uint64);
}

IdSort id_sort_begin(Job *job, Oid id_type, size_t result_bytes)
{
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);
    IdSort self = {
        tuplesort_begin_datum(BYTEAOID, ByteaLessOperator, InvalidOid, false, work_mem, NULL, 0),
        job->heap.context, id_type, result_bytes};

    MemoryContextSwitchTo(caller);
    return self;
}

void id_sort_add(const IdSort *self, const char *id, const void *result)
{
    uint64 prefix = pg_hton64(key_prefix(self->id_type, id));
    size_t size = VARHDRSZ + sizeof(prefix) + strlen(id) + 1 + self->result_bytes;
    bytea *item = palloc(size);

    SET_VARSIZE(item, size);
    memcpy(VARDATA(item), &prefix, sizeof(prefix));

    char *end = stpcpy(VARDATA(item) + sizeof(prefix), id) + 1;

    if (self->result_bytes > 0)
        memcpy(end, result, self->result_bytes);
    tuplesort_putdatum(self->sort, PointerGetDatum(item), false);
    pfree(item);
}

const char *id_sort_next(IdSort *self, void *result)
{
    MemoryContext caller = MemoryContextSwitchTo(self->memory);
    Datum value;
    bool is_null;

    if (!self->latest)
        tuplesort_performsort(self->sort);

    bool has_more = tuplesort_getdatum(self->sort, true, true, &value, &is_null, NULL);

    MemoryContextSwitchTo(caller);
    CHECK_FOR_INTERRUPTS();
    if (!has_more) {
        tuplesort_end(self->sort);
        return NULL;
    }

    bytea *item = (bytea *)DatumGetPointer(value);

    if (self->latest && strcmp(id_of(self->latest), id_of(item)) == 0)
        refuse_repeated_id(origin_of_id(id_of(item)));
    if (self->latest)
        pfree(self->latest);
    self->latest = item;
    if (self->result_bytes > 0)
        memcpy(result, (char *)item + VARSIZE(item) - self->result_bytes, self->result_bytes);
    return id_of(item);
}
