#include "postgres.h"

#include "mb/pg_wchar.h"

#include "input/text/batches.h"
#include "input/text/splitter.h"
#include "util/utf8.h"

#define BATCH_BYTES (512 << 10)
#define BATCH_DOCUMENTS 8192

/* Short enough that a task need not be cancelled. */
#define LONGEST_DOCUMENT (BATCH_BYTES / 2)

#define DOCUMENTS_PER_TASK 4

typedef struct Document {
    int32 number;
    int32 start, length; /* in the batch's text; afterwards, of the runs that are left */
    int32 n_counts;      /* from counts[start / 2] on: a word takes at least two bytes */
} Document;

typedef struct Tally {
    int32 feature, in_document;
    int64 total;
} Tally;

/* One worker's memory. */
typedef struct Counter {
    Tally *tallies; /* by word */
    int32 *bounds, *words;
    int64_t tally_room, bounds_room, words_room;
} Counter;

struct Batches {
    Runtime *runtime;
    Lexicon *lexicon;
    CountsHandler handler;
    void *argument;
    Counter *counters;
    int32 n_words; /* that the counters know */

    char *text;
    SingleEntry *counts;
    Document *documents;
    Entry *entries;
    int32 length, n_documents, longest;
    struct {
        int64_t text, counts, documents, entries;
    } room;
};

Batches *batches_create(Runtime *runtime, Lexicon *lexicon, CountsHandler handler, void *argument)
{
    Batches *batches = ALLOCATE(runtime, Batches, 1);

    *batches = (Batches){runtime, lexicon, handler, argument,
                         ALLOCATE(runtime, Counter, runtime->workers)};
    return batches;
}

static void never_poll(Runtime *runtime)
{
}

static void count_document(const Batches *batches, Counter counter, Document *document)
{
    char *text = batches->text + document->start;
    SingleEntry *counts = batches->counts + document->start / 2;
    int32 length = (int32)text_clean(&(Runtime){.poll = never_poll}, text, document->length);
    int32 n_runs = text_find_runs(text, length, counter.bounds), n_present = 0, left = 0,
          n_counts = 0;

    dictionary_find_all(lexicon_words(batches->lexicon), text, counter.bounds, n_runs,
                        counter.words);
    for (int64 run = 0; run < n_runs; run++) {
        int32 word = counter.words[run], start = counter.bounds[2 * run];

        if (word == NOT_FOUND || counter.tallies[word].feature == ASK_LEXICON) {
            /* With the byte that ends it. */
            int32 bytes = counter.bounds[2 * run + 1] + 1 - start;

            memmove(text + left, text + start, bytes);
            left += bytes;
        } else {
            counter.words[n_present] = word;
            n_present += counter.tallies[word].in_document++ == 0;
        }
    }
    for (int32 i = 0; i < n_present; i++) {
        Tally *tally = &counter.tallies[counter.words[i]];

        counts[n_counts] = (SingleEntry){tally->feature, (float)tally->in_document};
        n_counts += tally->feature != NO_FEATURE;
        tally->total += tally->in_document;
        tally->in_document = 0;
    }
    document->length = left;
    document->n_counts = n_counts;
}

static void count_documents(void *argument, int64_t first, int64_t end, int worker)
{
    const Batches *batches = argument;

    for (int64_t i = first; i < end; i++)
        count_document(batches, batches->counters[worker], &batches->documents[i]);
}

static void prepare_counters(Batches *batches)
{
    Runtime *runtime = batches->runtime;
    int32 n_words = dictionary_count(lexicon_words(batches->lexicon));

    for (Counter *each = batches->counters; each < batches->counters + runtime->workers; each++) {
        RESERVE(runtime, each->tallies, each->tally_room, n_words);
        RESERVE(runtime, each->bounds, each->bounds_room, batches->longest + 1);
        RESERVE(runtime, each->words, each->words_room, batches->longest / 2 + 1);
    }
    for (; batches->n_words < n_words; batches->n_words++) {
        int32 feature = lexicon_feature_of_run(batches->lexicon, batches->n_words);

        for (int worker = 0; worker < runtime->workers; worker++)
            batches->counters[worker].tallies[batches->n_words].feature = feature;
    }
    RESERVE(runtime, batches->counts, batches->room.counts, batches->length / 2 + 1);
}

static void complete_document(Batches *batches, const Document *document)
{
    const SingleEntry *counts = batches->counts + document->start / 2;

    lexicon_add_clean_text(batches->lexicon, batches->text + document->start, document->length);
    Sample rest = lexicon_count(batches->lexicon);
    int32 count = document->n_counts + rest.count;

    RESERVE(batches->runtime, batches->entries, batches->room.entries, count);
    for (int32 i = 0; i < document->n_counts; i++)
        batches->entries[i] = (Entry){counts[i].index, counts[i].value};
    for (int32 i = 0; i < rest.count; i++)
        batches->entries[document->n_counts + i] = rest.entries[i];
    batches->handler(batches->argument, document->number,
                     (Sample){.entries = batches->entries, .count = count});
}

static void count_batch(Batches *batches)
{
    prepare_counters(batches);
    batches->runtime->parallel_for(batches->runtime, batches->n_documents, DOCUMENTS_PER_TASK,
                                   count_documents, batches);
    for (int32 i = 0; i < batches->n_documents; i++)
        complete_document(batches, &batches->documents[i]);
    batches->length = batches->n_documents = batches->longest = 0;
}

bool batches_add(Batches *batches, int32 document, text *const *columns, int n_columns)
{
    int64 most = 1;

    for (int i = 0; i < n_columns; i++)
        most += (int64)VARSIZE_ANY_EXHDR(columns[i]) *
                    (GetDatabaseEncoding() == PG_UTF8 ? 1 : MAX_CONVERSION_GROWTH) +
                1;
    if (most > LONGEST_DOCUMENT)
        return false;
    if (batches->length + most > BATCH_BYTES || batches->n_documents == BATCH_DOCUMENTS)
        count_batch(batches);
    RESERVE(batches->runtime, batches->text, batches->room.text, batches->length + most);
    RESERVE(batches->runtime, batches->documents, batches->room.documents,
            batches->n_documents + 1);

    int32 start = batches->length;

    for (int i = 0; i < n_columns; i++) {
        int32 length = (int32)VARSIZE_ANY_EXHDR(columns[i]);
        const char *bytes = text_to_utf8(VARDATA_ANY(columns[i]), &length);

        memcpy(batches->text + batches->length, bytes, length);
        batches->length += length;
        batches->text[batches->length++] = '\n';
    }
    batches->documents[batches->n_documents++] =
        (Document){document, start, batches->length - start};
    batches->longest = Max(batches->longest, batches->length - start);
    batches->length++; /* for the final zero */
    return true;
}

void batches_finish(Batches *batches)
{
    Runtime *runtime = batches->runtime;

    count_batch(batches);
    for (Counter *each = batches->counters; each < batches->counters + runtime->workers; each++) {
        for (int32 word = 0; word < batches->n_words; word++)
            lexicon_add_to_total(batches->lexicon, word, each->tallies[word].total);
        RELEASE(runtime, each->tallies);
        RELEASE(runtime, each->bounds);
        RELEASE(runtime, each->words);
    }
    RELEASE(runtime, batches->text);
    RELEASE(runtime, batches->counts);
    RELEASE(runtime, batches->documents);
    RELEASE(runtime, batches->entries);
    RELEASE(runtime, batches->counters);
    RELEASE(runtime, batches);
}
