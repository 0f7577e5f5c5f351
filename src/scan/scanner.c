#include "postgres.h"

#include "access/xact.h"

#include "host/settings.h"
#include "input/batching.h"
#include "input/conversion.h"
#include "scan/scanner.h"
#include "scan/stages/stage.h"
#include "util/utf8.h"

/* A process may have a batch open for each value of the shard column. */
#define OPEN_BATCHES 16

struct Scanner {
    PreparedRequest prepared;
    Layout layout;
    Accumulator *accumulator;
    Batching *batching;
    const bytea *message;
};

void join_scan_budget(Job *job)
{
    static Budget scans = {.hint =
                               "Use a lower rank or max_features, or have a superuser raise "
                               "nnmf.max_memory. A shard column must have few distinct values."};

    heap_use_budget(&job->heap, &scans);
}

static KeptWords *kept_words;

KeptWords *scanners_keep_words(KeptWords *words)
{
    KeptWords *earlier = kept_words;

    kept_words = words;
    return earlier;
}

/* The source's own query may run scanners too, for other requests. */
static bool shares_words(const Scanner *scanner)
{
    return kept_words && stages[scanner->prepared.request.frame.stage]->has_sums &&
           VARSIZE_ANY(scanner->message) == VARSIZE_ANY(kept_words->request) &&
           memcmp(scanner->message, kept_words->request, VARSIZE_ANY(scanner->message)) == 0;
}

static void request_prepare(Runtime *runtime, PreparedRequest *prepared, const bytea *message)
{
    const Request *request = &prepared->request;
    const Frame *frame = &request->frame;

    prepared->request = request_decode(runtime, message);
    prepared->labels =
        label_names_create(runtime, request->label_equality, request->label_names, frame->n_labels);
    prepared->features = known_features_create(runtime, &request->rules, request->feature_names,
                                               frame->n_features, request->idf);
    prepared->features.weights.skips_unknown_parts =
        stages[frame->stage]->has_basis && !request->adder->has_probabilities;
    if (stages[frame->stage]->has_basis)
        prepared->scorer = scorer_create(
            runtime,
            &(Learned){request->family, basis_unpack(runtime, &request->basis), request->state},
            request->rules.objective);
}

/* Finds the columns' roles as the fit did, from the request's names and the row's types. */
static Layout layout_of_request(const Request *request, const Oid *types, int n_types)
{
    const Codec *checker = &(Codec){&message_subject};

    require_intact(checker, n_types == request->n_columns, "It is for other columns.");

    TupleDesc columns = CreateTemplateTupleDesc(n_types);

    for (int i = 0; i < n_types; i++)
        TupleDescInitEntry(columns, (AttrNumber)(i + 1), from_utf8(request->column_names[i]),
                           types[i], -1, 0);

    Layout layout = layout_of(
        columns, &(Rules){request->rules.input, .sample_weight = request->rules.sample_weight});

    layout.label_equality = request->label_equality;
    layout.has_label_sets = request->has_label_sets && label_is_array(&layout);
    layout.keeps_texts =
        request->samples_texts && reads_text(&layout) ? KEEPS_SAMPLED_TEXTS : KEEPS_NO_TEXTS;
    check_weight_column(&layout);
    if (layout.blocks->form == FORM_TEXT && request->rules.text.stemmers != STEMMERS)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("this server stems words in another way than the one that runs the fit"),
                errhint("PostgreSQL 18 changed its stemmers. Run one major version on the "
                        "coordinator and on every shard."));

    require_intact(checker,
                   inputs_are_alike(&layout.input, &request->rules.input) &&
                       layout.input.count == request->rules.input.count,
                   "It is for other columns.");
    return layout;
}

static void add_batch(void *argument, Job *job, Dataset *batch)
{
    Scanner *scanner = argument;
    Summary part = {scanner->prepared.request.frame, batch->matrix.n_samples,
                    .total_weight = matrix_total_weight(&batch->matrix),
                    .least_weight = matrix_least_weight(&batch->matrix)};

    stages[part.frame.stage]->read_batch(&job->runtime, &scanner->prepared, batch, &part,
                                         &scanner->accumulator->total);

    MatrixSummary values = matrix_summarize(&job->runtime, &batch->matrix);

    part.n_empty_samples = values.n_empty_samples;
    part.n_nonzeros = values.n_nonzeros;
    accumulator_add(scanner->accumulator, &part);
}

Scanner *scanner_create(Job *job, const bytea *message, const Oid *types, int n_types)
{
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);
    Scanner *scanner = ALLOCATE(&job->runtime, Scanner, 1);
    const Request *request = &scanner->prepared.request;
    size_t bytes = VARSIZE_ANY(message);

    scanner->message = memcpy(job->runtime.allocate(&job->runtime, bytes, 1), message, bytes);
    request_prepare(&job->runtime, &scanner->prepared, scanner->message);
    scanner->layout = layout_of_request(request, types, n_types);
    scanner->accumulator = accumulator_create(&job->runtime, &request->frame);
    scanner->batching = batching_create(
        job, (BatchPlan){.layout = &scanner->layout,
                         .text = &request->rules.text,
                         .known = stages[request->frame.stage]->has_sums
                                      ? &scanner->prepared.features.index
                                      : NULL,
                         .bytes_per_sample = sizeof(double) * request->frame.rank,
                         .most_bytes = job->heap.limit / (request->rules.shard ? OPEN_BATCHES : 1),
                         /* The processes of a parallel query have the cores already. */
                         .workers = IsInParallelMode() ? 1 : allowed_threads(),
                         .handler = add_batch,
                         .argument = scanner});
    if (shares_words(scanner))
        kept_words->vocabulary =
            batching_swap_vocabulary(scanner->batching, kept_words->vocabulary);
    MemoryContextSwitchTo(caller);
    return scanner;
}

void scanner_add(void *argument, const Datum *values, const bool *nulls)
{
    Scanner *scanner = argument;
    const Request *request = &scanner->prepared.request;

    /* Number columns come as one array, and are an empty sample if they are all NULL. */
    if (scanner->layout.blocks->form == FORM_ARRAY && request->feature_names) {
        const Column *numbers = scanner->layout.blocks->columns;
        const ArrayType *array =
            nulls[numbers->index] ? NULL : as_numbers(values[numbers->index], numbers->type);
        bool *own = memcpy(palloc(request->n_columns), nulls, request->n_columns);

        own[numbers->index] = !array || ARR_SIZE(array) == ARR_DATA_OFFSET(array);
        nulls = own;
    }
    batching_add(scanner->batching, values, nulls);
}

Accumulator *scanner_finish(Scanner *scanner)
{
    batching_flush(scanner->batching);

    Vocabulary *own = batching_swap_vocabulary(scanner->batching, NULL);

    if (own && shares_words(scanner) && !kept_words->vocabulary &&
        (int64)own->memory->heap.used < kept_words->room) {
        job_move(own->memory, kept_words->owner);
        kept_words->vocabulary = own;
    } else if (own) {
        job_delete(own->memory);
    }
    return scanner->accumulator;
}
