#include "postgres.h"

#include "access/xact.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "host/settings.h"
#include "input/layout.h"
#include "scan/scanner.h"
#include "scan/stages/stage.h"
#include "util/utf8.h"

/* Each batch of an overview or counting stems its words anew, so it should be large. */
#define LARGEST_BATCH_BYTES ((size_t)128 << 20)

/* With a vocabulary that it shares with the others, a batch had better stay in the cache. */
#define SHARING_BATCH_BYTES ((size_t)32 << 20)
#define LARGEST_VOCABULARY_BYTES ((size_t)256 << 20)

/* Ending a batch takes about as much memory again, and the accumulator grows meanwhile. */
#define ROOM_PER_BATCH 2

/* A process may have a batch open for each value of the shard column. */
#define OPEN_BATCHES 16

/* What a sample needs once its batch ends, beside its scores. */
#define BYTES_PER_SAMPLE 96

/* Below this, a batch that is full from the start would end at every row. */
#define FEWEST_BATCH_ROWS 16

struct Scanner {
    Job *job;
    PreparedRequest prepared;
    Layout layout;
    Accumulator *accumulator;
    Vocabulary *vocabulary; /* if the batches share one */

    /* The batch at hand, if there is one. */
    Job *batch;
    Reading *reading;
    int64 n_rows;
    size_t bytes_at_start;
    bool is_full;
    Datum last_id; /* of a full batch of terms */
};

void join_scan_budget(Job *job)
{
    static Budget scans = {.hint =
                               "Use a lower rank or max_features, or have a superuser raise "
                               "nnmf.max_memory. A shard column must have few distinct values."};

    heap_use_budget(&job->heap, &scans);
}

static void request_prepare(Runtime *runtime, PreparedRequest *prepared, const bytea *message)
{
    const Request *request = &prepared->request;
    const Frame *frame = &request->frame;

    prepared->request = request_decode(runtime, message);
    prepared->labels = name_index_create(runtime, request->label_names, frame->n_labels);
    prepared->features = known_features_create(
        runtime, &request->rules.text, request->feature_names, frame->n_features, request->idf);
    if (stages[frame->stage]->has_basis) {
        prepared->basis = basis_unpack(runtime, &request->basis);
        prepared->projector = projector_create(runtime, &prepared->basis, request->rules.objective);
    }
}

static Layout layout_of_request(const Request *request, const Oid *types, int n_types)
{
    const Codec *checker = &(Codec){&message_subject};

    require_intact(checker, n_types == request->n_columns, "It is for other columns.");

    TupleDesc columns = CreateTemplateTupleDesc(n_types);

    for (int i = 0; i < n_types; i++)
        TupleDescInitEntry(columns, (AttrNumber)(i + 1), from_utf8(request->column_names[i]),
                           types[i], -1, 0);

    Layout layout = layout_of(columns, NULL);

    require_intact(checker, layout.kind == (Kind)request->frame.kind, "It is for other columns.");
    return layout;
}

Scanner *scanner_create(Job *job, const bytea *request, const Oid *types, int n_types)
{
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);
    Scanner *scanner = ALLOCATE(&job->runtime, Scanner, 1);
    size_t bytes = VARSIZE_ANY(request);

    scanner->job = job;
    request_prepare(&job->runtime, &scanner->prepared,
                    memcpy(job->runtime.allocate(&job->runtime, bytes, 1), request, bytes));
    scanner->layout = layout_of_request(&scanner->prepared.request, types, n_types);
    scanner->accumulator = accumulator_create(&job->runtime, &scanner->prepared.request.frame);
    MemoryContextSwitchTo(caller);
    return scanner;
}

/* Batches share a vocabulary once the features are settled. One that grows too large is dropped. */
static void renew_vocabulary(Scanner *scanner)
{
    const Request *request = &scanner->prepared.request;

    if (!stages[request->frame.stage]->has_sums || scanner->layout.kind == KIND_DENSE ||
        scanner->layout.form == FORM_TERMS)
        return;
    if (scanner->vocabulary) {
        Job *memory = scanner->vocabulary->memory;

        /* It may double at any word, in the room that the batch leaves. */
        if (memory->heap.used <=
            Min(LARGEST_VOCABULARY_BYTES, heap_room(&memory->heap) / ROOM_PER_BATCH))
            return;
        job_delete(memory);
    }

    Job *memory = job_create_part(scanner->job);
    MemoryContext caller = MemoryContextSwitchTo(memory->heap.context);

    scanner->vocabulary = vocabulary_create(memory, &scanner->layout, &request->rules.text,
                                            &scanner->prepared.features.index);
    MemoryContextSwitchTo(caller);
}

static size_t batch_bytes(const Scanner *scanner)
{
    return scanner->batch->heap.used +
           (scanner->vocabulary ? scanner->vocabulary->memory->heap.used : 0);
}

static void begin_batch(Scanner *scanner)
{
    renew_vocabulary(scanner);
    scanner->n_rows = 0;
    scanner->is_full = false;
    scanner->batch = job_create_part(scanner->job);
    scanner->batch->progress = (Progress){0};
    scanner->bytes_at_start = batch_bytes(scanner);
    /* The processes of a parallel query have the cores already. */
    scanner->batch->runtime.workers = IsInParallelMode() ? 1 : threads_setting;

    MemoryContext caller = MemoryContextSwitchTo(scanner->batch->heap.context);

    scanner->reading = reading_begin(scanner->batch, &scanner->layout,
                                     &scanner->prepared.request.rules.text, scanner->vocabulary);
    MemoryContextSwitchTo(caller);
}

static void end_batch(Scanner *scanner)
{
    MemoryContext caller = MemoryContextSwitchTo(scanner->batch->heap.context);
    Runtime *runtime = &scanner->batch->runtime;
    Dataset batch = reading_end(scanner->reading, 1);
    Summary part = {scanner->prepared.request.frame, batch.matrix.n_samples};

    stages[part.frame.stage]->read_batch(runtime, &scanner->prepared, &batch, &part,
                                         &scanner->accumulator->total);

    MatrixSummary values = matrix_summarize(runtime, &batch.matrix);

    part.n_empty_samples = values.n_empty_samples;
    part.n_nonzeros = values.n_nonzeros;
    accumulator_add(scanner->accumulator, &part);
    MemoryContextSwitchTo(caller);
    job_delete(scanner->batch);
    scanner->batch = NULL;
}

static size_t room_for_batch(const Scanner *scanner)
{
    const Heap *heap = &scanner->batch->heap;
    size_t most = scanner->vocabulary ? SHARING_BATCH_BYTES + scanner->vocabulary->memory->heap.used
                                      : LARGEST_BATCH_BYTES;

    if (scanner->prepared.request.rules.shard)
        most = Min(most, heap->limit / OPEN_BATCHES);
    return Min(most, heap_room(heap) / ROOM_PER_BATCH);
}

static bool batch_is_full(const Scanner *scanner)
{
    size_t per_sample = BYTES_PER_SAMPLE + sizeof(double) * scanner->prepared.request.frame.rank;

    return scanner->n_rows >= FEWEST_BATCH_ROWS &&
           batch_bytes(scanner) + reading_pending_bytes(scanner->reading) +
                   per_sample * reading_count(scanner->reading) >=
               scanner->bytes_at_start + room_for_batch(scanner);
}

/* A full batch of terms goes on until the id changes. */
static bool belongs_to_batch(const Scanner *scanner, Datum id, bool is_null)
{
    int16 length;
    bool by_value;

    get_typlenbyval(scanner->layout.id.type, &length, &by_value);
    return is_null || datum_image_eq(id, scanner->last_id, by_value, length);
}

static void remember_id(Scanner *scanner, Datum id)
{
    MemoryContext caller = MemoryContextSwitchTo(scanner->batch->heap.context);
    int16 length;
    bool by_value;

    get_typlenbyval(scanner->layout.id.type, &length, &by_value);
    scanner->last_id = datumCopy(id, by_value, length);
    MemoryContextSwitchTo(caller);
}

/* Number columns come as one array, and are an empty sample if they are all NULL. */
static void add_numbers(Scanner *scanner, const Datum *values, const bool *nulls)
{
    int index = scanner->layout.values[0].index;
    const ArrayType *array = nulls[index] ? NULL : DatumGetArrayTypeP(values[index]);
    bool *own = memcpy(palloc(scanner->prepared.request.n_columns), nulls,
                       scanner->prepared.request.n_columns);

    own[index] = !array || ARR_SIZE(array) == ARR_DATA_OFFSET(array);
    reading_add(scanner->reading, values, own);
}

void scanner_add(void *argument, const Datum *values, const bool *nulls)
{
    Scanner *scanner = argument;
    Form form = scanner->layout.form;

    if (scanner->batch && scanner->is_full &&
        (form != FORM_TERMS || !belongs_to_batch(scanner, values[0], nulls[0])))
        end_batch(scanner);
    if (!scanner->batch)
        begin_batch(scanner);
    if (form == FORM_ARRAY && scanner->prepared.request.feature_names)
        add_numbers(scanner, values, nulls);
    else
        reading_add(scanner->reading, values, nulls);
    scanner->n_rows++;
    if (!scanner->is_full && batch_is_full(scanner)) {
        scanner->is_full = true;
        remember_id(scanner, values[0]);
    }
}

Accumulator *scanner_finish(Scanner *scanner)
{
    if (scanner->batch)
        end_batch(scanner);
    return scanner->accumulator;
}
