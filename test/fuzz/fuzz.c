/* libFuzzer inside a backend, since the parsers raise the server's errors and use its memory. */
#include "postgres.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "common/cryptohash.h"
#include "executor/spi.h"
#include "port/pg_bswap.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "api/call.h"
#include "input/text/characters.h"
#include "input/text/splitter.h"
#include "input/text/text_sample.h"
#include "model/format.h"
#include "scan/message.h"

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*try_one)(const uint8_t *, size_t));

/* Where the checksum of either format begins. */
#define CHECKSUM_AT 8

#define LARGEST_BLOCK (64 << 20)

static SPIPlanPtr query; /* NULL for the splitter */
static const char *seed_folder;
static List *ended; /* blocks whose context is being deleted */

static void note_end(void *block)
{
    MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

    ended = lappend(ended, block);
    MemoryContextSwitchTo(caller);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void *__wrap_heap_allocate(Heap *heap, size_t count, size_t size);
void __wrap_heap_release(Heap *heap, void *block);
void __real_heap_end(Heap *heap);
void __wrap_heap_end(Heap *heap);
uint8 *__real_heap_fetch_slice(Heap *heap, Datum value, int32 offset, int32 length);
uint8 *__wrap_heap_fetch_slice(Heap *heap, Datum value, int32 offset, int32 length);
bytea *__real_message_encode(Runtime *runtime, const MessageFormat *format, void *content);
bytea *__wrap_message_encode(Runtime *runtime, const MessageFormat *format, void *content);

/* Each block on its own, since the sanitizer cannot see into a memory context. */
void *__wrap_heap_allocate(Heap *heap, size_t count, size_t size)
{
    MemoryContextCallback *end = MemoryContextAllocZero(heap->context, sizeof(*end));

    if ((double)count * (double)size > LARGEST_BLOCK ||
        posix_memalign(&end->arg, CACHE_LINE, count * size) != 0)
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
    end->func = note_end;
    MemoryContextRegisterResetCallback(heap->context, end);
    return memset(end->arg, 0, count * size);
}

void __wrap_heap_release(Heap *heap, void *block)
{
    if (block)
        ASAN_POISON_MEMORY_REGION(block, __sanitizer_get_allocated_size(block));
}

/* Blocks last as long as their heap, since threads read them until its other callbacks have run. */
void __wrap_heap_end(Heap *heap)
{
    for (; ended; ended = list_delete_last(ended))
        free(llast(ended));
    __real_heap_end(heap);
}

uint8 *__wrap_heap_fetch_slice(Heap *heap, Datum value, int32 offset, int32 length)
{
    return memcpy(__wrap_heap_allocate(heap, length, 1),
                  __real_heap_fetch_slice(heap, value, offset, length), length);
}

bytea *__wrap_message_encode(Runtime *runtime, const MessageFormat *format, void *content)
{
    bytea *message = __real_message_encode(runtime, format, content);
    FILE *seed = seed_folder
                     ? fopen(psprintf("%s/%08x", seed_folder, message_checksum(message)), "w")
                     : NULL;

    if (seed) {
        (void)fwrite(VARDATA(message), 1, VARSIZE(message) - VARHDRSZ, seed);
        (void)fclose(seed);
    }
    return message;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void repair_checksum(bytea *value)
{
    uint8 *bytes = (uint8 *)VARDATA(value), *checksum = bytes + CHECKSUM_AT;
    size_t size = VARSIZE(value) - VARHDRSZ;

    if (size >= CHECKSUM_AT + DIGEST_BYTES && memcmp(bytes, "NNMF", 4) == 0) {
        pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);

        (void)pg_cryptohash_init(hash);
        (void)pg_cryptohash_update(hash, bytes, CHECKSUM_AT);
        (void)pg_cryptohash_update(hash, checksum + DIGEST_BYTES,
                                   size - CHECKSUM_AT - DIGEST_BYTES);
        (void)pg_cryptohash_final(hash, checksum, DIGEST_BYTES);
        pg_cryptohash_free(hash);
    } else if (size >= CHECKSUM_AT + sizeof(uint32)) {
        memcpy(checksum, &(uint32){pg_hton32(message_checksum(value))}, sizeof(uint32));
    }
}

static void run_query(bytea *input)
{
    repair_checksum(input);
    (void)SPI_execute_plan(query, (Datum[]){PointerGetDatum(input)}, NULL, true, 0);
    SPI_freetuptable(SPI_tuptable);
}

static void inspect_words(void *folder, const Span *words, int count)
{
    for (const Span *word = words; word < words + count; word++) {
        if (word->length > MAX_WORD_BYTES ||
            !pg_verify_mbstr(PG_UTF8, word->bytes, word->length, true))
            elog(ERROR, "the splitter made a word that is too long or not UTF-8");
        (void)word_kind(*word);
        (void)fold_case(folder, *word);
    }
}

static void fail_in_icu(const char *error)
{
    elog(ERROR, "ICU failed: %s", error);
}

/* Tries each version of the reader, and then the newest one for Turkish. */
static void split(Job *job, const uint8_t *bytes, size_t size)
{
    for (int round = 1; round <= NEWEST_TEXT_READER + 1; round++) {
        Normalizer folder = {&job->runtime, fail_in_icu, Min(round, NEWEST_TEXT_READER),
                             .turkish = round > NEWEST_TEXT_READER};
        Splitter splitter = {folder, .marks_breaks = round > 1,
                             .markup = {size % 2, size % 3, "kept 1234567"}};
        char *text = memcpy(ALLOCATE(&job->runtime, char, size + 1), bytes, size);
        int64_t prints[N_MASKS];

        /* Lines like the first are boilerplate. */
        line_prints(text, line_end(text, text + size), prints);
        qsort(prints, N_MASKS, sizeof(int64_t), compare_prints);
        splitter.boilerplate = line_filter_create(&job->runtime, prints, N_MASKS);
        splitter.normalizer.keeps_case = size % 5 == 0;
        splitter.negations = negations_of(round > 2 ? "pg_catalog.english" : "");

        (void)splitter_split(&splitter, text, splitter_clean(&splitter, text, size), inspect_words,
                             &folder);
        normalizer_close(&splitter.normalizer);
        normalizer_close(&folder);
    }

    /* Each stretch between zero bytes is a document to learn from. */
    char *text = memcpy(ALLOCATE(&job->runtime, char, size + 1), bytes, size);
    TextSample sample = {0};

    for (char *next = text; next < text + size; next += strlen(next) + 1)
        text_sample_offer(&job->runtime, &sample, (SampledText){1, next});
    (void)learn_text_rules(
        job, &sample,
        (TextRules){NEWEST_TEXT_READER, .boilerplate = BOILERPLATE_DROP, .finds_languages = true});
}

/* Any error will do but an internal one. */
static int try_one(const uint8_t *bytes, size_t size)
{
    MemoryContext caller = CurrentMemoryContext;
    ResourceOwner owner = CurrentResourceOwner;
    Job *job = job_create(caller, 1);
    bytea *input = job->runtime.allocate(&job->runtime, VARHDRSZ + size, 1);

    SET_VARSIZE(input, VARHDRSZ + size);
    memcpy(VARDATA(input), bytes, size);
    BeginInternalSubTransaction(NULL);
    MemoryContextSwitchTo(job->heap.context);
    PG_TRY();
    {
        if (query)
            run_query(input);
        else
            split(job, bytes, size);
    }
    PG_CATCH();
    {
        if (geterrcode() == ERRCODE_INTERNAL_ERROR) {
            EmitErrorReport();
            abort();
        }
        FlushErrorState();
    }
    PG_END_TRY();
    RollbackAndReleaseCurrentSubTransaction();
    MemoryContextSwitchTo(caller);
    CurrentResourceOwner = owner;
    job_delete(job);
    return 0;
}

/* From here on, every message of a scan is written to this folder. */
SQL_ENTRY_POINT(keep_messages)
{
    char *folder = text_argument(fcinfo, 0);

    seed_folder = folder ? MemoryContextStrdup(TopMemoryContext, folder) : NULL;
    PG_RETURN_VOID();
}

/* Takes a query of one bytea, or NULL for the splitter, and libFuzzer's arguments. Never returns.
 */
SQL_ENTRY_POINT(fuzz)
{
    char *statement = text_argument(fcinfo, 0), *words[64] = {"fuzz"}, **argv = words, *rest;
    int argc = 1;

    for (char *word = strtok_r(required_text(fcinfo, 1, "arguments"), " ", &rest);
         word && argc < (int)lengthof(words) - 1; word = strtok_r(NULL, " ", &rest))
        words[argc++] = word;
    SPI_connect();
    query = statement ? SPI_prepare(statement, 1, (Oid[]){BYTEAOID}) : NULL;
    exit(LLVMFuzzerRunDriver(&argc, &argv, try_one));
}
