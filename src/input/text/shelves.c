#include "postgres.h"

#include "input/text/shelves.h"

#include "input/compressed.h"
#include "util/utf8.h"
#include "utils/memutils.h"

/*
 * Shelves double in size, since a small table needs little, and the first words are all new. Held
 * ones grow to fill whole huge pages, and the others only as far as they stay in the cache.
 */
#define FIRST_SHELF_BYTES (16 << 10)
#define PASSING_SHELF_BYTES (512 << 10)
#define HELD_SHELF_BYTES ((2 << 20) - 256)
#define SHELF_DOCUMENTS 8192

/* Text is prepared ahead up to this size and this part of the free memory, in slices of a shelf. */
#define MOST_BYTES_AHEAD (32 << 20)
#define PART_AHEAD 16
#define SLICES 256

struct Shelves {
    Job *job;
    bool of_lexemes, holds_all, needs_conversion, has_splitter;
    Splitter splitter;
    Shelf filling;
    int64 shelf_bytes, n_bytes;

    /* The full ones. Spare work reads these, so it is withdrawn before they change. */
    Shelf *items;
    int32 *ends; /* by shelf: the number of the next one's first document */
    int32 count, n_taken, n_with_text;
    int64_t items_room, ends_room, bytes_ahead;
    _Atomic int64 next_slice;
};

static void end_shelves(void *argument)
{
    withdraw_spare_work();
}

Shelves *shelves_create(Job *job, const TextRules *rules, bool of_lexemes, bool holds_all)
{
    Shelves *self = ALLOCATE(&job->runtime, Shelves, 1);

    *self = (Shelves){job,
                      of_lexemes,
                      holds_all,
                      !of_lexemes && GetDatabaseEncoding() != PG_UTF8 &&
                          GetDatabaseEncoding() != PG_SQL_ASCII,
                      .splitter.normalizer.version = rules->reader,
                      .shelf_bytes = FIRST_SHELF_BYTES};
    if (holds_all) {
        self->splitter.markup = markup_rules(&job->runtime, rules);
        job_on_end(job, end_shelves, NULL);
    }
    return self;
}

static const struct varlena *next_value(const struct varlena *value)
{
    return (const struct varlena *)((const char *)value + INTALIGN(VARSIZE_ANY(value)));
}

/* Joins the columns as join_columns would, but without the server. Returns −1 for a damaged value.
 */
static int32 write_text(const Shelves *self, const Shelf *shelf, const Document *document)
{
    const struct varlena *value = (const struct varlena *)(shelf->values + document->stored);
    char *text = shelf->text + document->start, *end = text;

    for (int i = 0; i < document->n_columns; i++, value = next_value(value)) {
        if (self->of_lexemes)
            return (int32)((char *)mempcpy(text, value, VARSIZE(value)) - text);
        if (!decompress(value, end))
            return -1;
        end = end_column(end + decompressed_length(value), self->splitter.normalizer.version);
    }
    return (int32)(end - text);
}

void shelves_prepare(const Shelves *self, const Shelf *shelf, Document *document)
{
    char *text = shelf->text + document->start;

    if (document->readiness == DOCUMENT_STORED) {
        if (!self->needs_conversion && (document->length = write_text(self, shelf, document)) < 0)
            return;
        if (!self->of_lexemes)
            document->length = (int32)splitter_strip(&self->splitter, text, document->length);
        document->readiness = self->of_lexemes ? DOCUMENT_CLEAN : DOCUMENT_STRIPPED;
    }
    if (document->readiness == DOCUMENT_STRIPPED && self->has_splitter) {
        splitter_clean_stripped(&self->splitter, text, document->length);
        document->readiness = DOCUMENT_CLEAN;
    }
}

static bool prepare_slice(void *argument)
{
    Shelves *self = argument;
    int64 slice = self->next_slice;

    if (slice >= (int64)self->n_with_text * SLICES)
        return false;
    if (!atomic_compare_exchange_strong(&self->next_slice, &slice, slice + 1))
        return true;

    const Shelf *shelf = &self->items[slice / SLICES];

    for (int64 j = slice % SLICES * shelf->count / SLICES;
         shelf->text && j < (slice % SLICES + 1) * shelf->count / SLICES; j++)
        shelves_prepare(self, shelf, &shelf->documents[j]);
    return true;
}

Columns shelf_columns(const Shelf *shelf, const Document *document)
{
    struct varlena **columns = palloc(sizeof(struct varlena *) * document->n_columns);
    const struct varlena *value = (const struct varlena *)(shelf->values + document->stored);

    for (int i = 0; i < document->n_columns; i++, value = next_value(value))
        columns[i] = unconstify(struct varlena *, value);
    return (Columns){columns, document->n_columns};
}

Columns shelves_document(const Shelves *self, int32 number)
{
    int32 low = 0;

    for (int32 high = self->count - 1; low < high;) {
        if (self->ends[(low + high) / 2] > number)
            high = (low + high) / 2;
        else
            low = (low + high) / 2 + 1;
    }

    const Shelf *shelf = &self->items[low];

    return shelf_columns(shelf, &shelf->documents[number - (self->ends[low] - shelf->count)]);
}

/* Only the backend can convert an encoding, so it then writes the text too. */
static void give_text(Shelves *self)
{
    Shelf *shelf = &self->items[self->n_with_text++];

    if (shelf->longest > LONGEST_DOCUMENT)
        return;
    shelf->text = ALLOCATE(&self->job->runtime, char, shelf->n_text + READABLE_BYTES);
    self->bytes_ahead += shelf->n_text;
    if (!self->needs_conversion)
        return;

    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "nnmf text", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(scratch);

    for (Document *each = shelf->documents; each < shelf->documents + shelf->count; each++)
        each->length =
            (int32)join_columns(shelf_columns(shelf, each), self->splitter.normalizer.version,
                                shelf->text + each->start);
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(scratch);
}

static void work_ahead(Shelves *self)
{
    if (!self->holds_all || self->job->runtime.workers == 1)
        return;
    while (self->n_with_text < self->count &&
           self->bytes_ahead + self->items[self->n_with_text].n_text <=
               Min(MOST_BYTES_AHEAD, (int64)heap_room(&self->job->heap) / PART_AHEAD))
        give_text(self);
    job_offer_spare_work(self->job, prepare_slice, self);
}

/* A long document or many tiny ones end a shelf early, and then most of its room is unused. */
static void trim_values(Runtime *runtime, Shelf *shelf)
{
    if (shelf->n_values >= shelf->values_room / 2)
        return;

    char *values = memcpy(ALLOCATE(runtime, char, shelf->n_values), shelf->values, shelf->n_values);

    RELEASE(runtime, shelf->values);
    shelf->values = values;
    shelf->values_room = shelf->n_values;
}

void shelves_close(Shelves *self)
{
    if (self->filling.count == 0)
        return;
    if (self->holds_all)
        trim_values(&self->job->runtime, &self->filling);
    withdraw_spare_work();
    RESERVE(&self->job->runtime, self->items, self->items_room, self->count + 1);
    RESERVE(&self->job->runtime, self->ends, self->ends_room, self->count + 1);
    self->ends[self->count] =
        (self->count > 0 ? self->ends[self->count - 1] : 0) + self->filling.count;
    self->items[self->count++] = self->filling;
    self->filling = (Shelf){0};
    self->shelf_bytes =
        Min(2 * self->shelf_bytes, self->holds_all ? HELD_SHELF_BYTES : PASSING_SHELF_BYTES);
    work_ahead(self);
}

bool shelves_add(Shelves *self, Columns columns)
{
    Runtime *runtime = &self->job->runtime;
    Shelf *shelf = &self->filling;
    int64 room = INTALIGN(document_room(columns, self->of_lexemes)), bytes = 0;

    for (int i = 0; i < columns.count; i++)
        bytes += (int64)INTALIGN(VARSIZE_ANY(columns.values[i]));
    if (Max(room, shelf->longest) > LONGEST_DOCUMENT ||
        shelf->n_values + bytes > shelf->values_room ||
        shelf->n_text + room > (1 + self->holds_all) * self->shelf_bytes ||
        shelf->count == SHELF_DOCUMENTS)
        shelves_close(self);
    if (shelf->count == 0) {
        shelf->values_room = room > LONGEST_DOCUMENT ? bytes : Max(bytes, self->shelf_bytes);
        shelf->values = ALLOCATE(runtime, char, shelf->values_room);
    }
    RESERVE(runtime, shelf->documents, shelf->documents_room, shelf->count + 1);
    shelf->documents[shelf->count++] =
        (Document){(int32)shelf->n_values, columns.count, (int32)shelf->n_text};
    for (int i = 0; i < columns.count; i++) {
        memcpy(shelf->values + shelf->n_values, columns.values[i], VARSIZE_ANY(columns.values[i]));
        shelf->n_values += (int64)INTALIGN(VARSIZE_ANY(columns.values[i]));
    }
    shelf->n_text += room;
    shelf->longest = Max(shelf->longest, room);
    self->n_bytes += room;
    return self->count > self->n_taken;
}

int64 shelves_bytes(const Shelves *self)
{
    return self->n_bytes;
}

void shelves_set_splitter(Shelves *self, const Splitter *splitter)
{
    withdraw_spare_work();
    self->splitter = *splitter;
    self->splitter.normalizer.runtime = NULL;
    self->has_splitter = true;
    self->next_slice = 0;
    work_ahead(self);
}

Shelf shelves_take(Shelves *self)
{
    if (self->n_taken == self->count)
        return (Shelf){0};
    withdraw_spare_work();
    if (self->n_with_text == self->n_taken)
        give_text(self);

    Shelf shelf = self->items[self->n_taken++];

    self->n_bytes -= shelf.n_text;
    self->bytes_ahead -= shelf.text ? shelf.n_text : 0;
    self->next_slice = Max(self->next_slice, (int64)self->n_taken * SLICES);
    work_ahead(self);
    return shelf;
}

void shelf_release(Runtime *runtime, Shelf *shelf)
{
    RELEASE(runtime, shelf->values);
    RELEASE(runtime, shelf->text);
    RELEASE(runtime, shelf->documents);
    *shelf = (Shelf){0};
}
