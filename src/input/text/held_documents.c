#include "postgres.h"

#include "input/text/held_documents.h"

#include "access/detoast.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/data/ranking.h"
#include "input/conversion.h"
#include "util/arena.h"
#include "util/utf8.h"

#define SHELF_BYTES (1 << 20)

/* A document is the number of its columns that are not NULL, and then their values, each aligned.
 */
typedef struct Shelf {
    char *bytes;
    int32 end; /* the first document of the next shelf */
} Shelf;

struct HeldDocuments {
    Job *job;
    const BlockColumns *block;
    const char **documents;
    Shelf *shelves;
    int32 count, n_shelves;
    char *free, *full; /* of the last shelf */
    int64_t documents_room, shelves_room;
    MemoryContext row_memory;
};

HeldDocuments *held_documents_create(Job *job, const BlockColumns *block)
{
    HeldDocuments *self = ALLOCATE(&job->runtime, HeldDocuments, 1);

    *self = (HeldDocuments){job, block,
                            .row_memory = AllocSetContextCreate(job->heap.context, "nnmf document",
                                                                ALLOCSET_DEFAULT_SIZES)};
    return self;
}

/* Other encodings are converted once at this point too, where an error can name the row. */
static struct varlena *value_to_hold(Datum value, Oid type)
{
    if (is_plain_text(type) && GetDatabaseEncoding() == PG_UTF8)
        return VARATT_IS_EXTERNAL(DatumGetPointer(value))
                   ? detoast_external_attr((struct varlena *)DatumGetPointer(value))
                   : (struct varlena *)DatumGetPointer(value);

    struct varlena *text = as_text(value, type);

    (void)text_to_utf8(VARDATA_ANY(text), &(int32){(int32)VARSIZE_ANY_EXHDR(text)});
    return text;
}

static char *take_room(HeldDocuments *self, int64 bytes)
{
    Runtime *runtime = &self->job->runtime;

    if (self->n_shelves == 0 || self->full - self->free < bytes) {
        /* A small table should not need a whole shelf. */
        int64 size = Max(bytes, SHELF_BYTES >> Max(0, 8 - self->n_shelves));

        RESERVE(runtime, self->shelves, self->shelves_room, self->n_shelves + 1);
        self->free = self->shelves[self->n_shelves].bytes = ALLOCATE(runtime, char, size);
        self->full = self->free + size;
        self->n_shelves++;
    }
    RESERVE(runtime, self->documents, self->documents_room, self->count + 1);
    self->documents[self->count++] = self->free;
    self->shelves[self->n_shelves - 1].end = self->count;
    self->free += bytes;
    return self->free - bytes;
}

void held_documents_add(HeldDocuments *self, const Datum *values, const bool *nulls)
{
    const BlockColumns *block = self->block;
    struct varlena **columns = palloc(sizeof(struct varlena *) * block->n_columns);
    int64 bytes = sizeof(int32);
    int32 count = 0;

    for (const Column *each = block->columns; each < block->columns + block->n_columns; each++) {
        if (!nulls[each->index]) {
            columns[count] = value_to_hold(values[each->index], each->type);
            bytes += (int64)INTALIGN(VARSIZE_ANY(columns[count]));
            count++;
        }
    }

    char *next = mempcpy(take_room(self, bytes), &count, sizeof(count));

    for (int i = 0; i < count; next += INTALIGN(VARSIZE_ANY(columns[i])), i++)
        memcpy(next, columns[i], VARSIZE_ANY(columns[i]));
}

/* The result lasts until the next call. */
static Columns unpack(const HeldDocuments *self, int32 number)
{
    const char *next = self->documents[number];
    int32 count = *(const int32 *)next;

    MemoryContextReset(self->row_memory);

    struct varlena **columns = palloc(sizeof(struct varlena *) * count);

    next += sizeof(count);
    for (int i = 0; i < count; i++, next += INTALIGN(VARSIZE_ANY(next)))
        columns[i] = PG_DETOAST_DATUM_PACKED(PointerGetDatum(next));
    CHECK_FOR_INTERRUPTS();
    return (Columns){columns, count};
}

TextSample held_documents_sample(const HeldDocuments *self, const SortedKeys *ids)
{
    Runtime *runtime = &self->job->runtime;
    Ranking lowest = ranking_create(runtime, Min(self->count, MOST_SAMPLED_TEXTS));
    TextSample sample = {0};

    for (int32 number = 0; number < self->count; number++) {
        ranking_offer(&lowest, -draw_of(ids->names[ids->positions[number]], TEXT_SAMPLE_SEED),
                      number);
        CHECK_FOR_INTERRUPTS();
    }
    ranking_sort(&lowest);

    MemoryContext caller = MemoryContextSwitchTo(self->row_memory);

    for (int32 place = 0; place < lowest.count && !text_sample_is_full(&sample); place++)
        text_sample_offer(runtime, &sample,
                          (SampledText){-lowest.items[place].value,
                                        sampled_text(unpack(self, lowest.items[place].index))});
    MemoryContextSwitchTo(caller);
    RELEASE(runtime, lowest.items);
    return sample;
}

void held_documents_drain(HeldDocuments *self,
                          void (*take)(void *argument, int32 number, Columns columns),
                          void *argument)
{
    Runtime *runtime = &self->job->runtime;
    MemoryContext caller = MemoryContextSwitchTo(self->row_memory);

    for (int32 shelf = 0, number = 0; shelf < self->n_shelves; shelf++) {
        for (; number < self->shelves[shelf].end; number++)
            take(argument, number, unpack(self, number));
        RELEASE(runtime, self->shelves[shelf].bytes);
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(self->row_memory);
    RELEASE(runtime, self->documents);
    RELEASE(runtime, self->shelves);
}
