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

typedef struct WordCount {
    int32 feature, in_document;
    int64 total;
} WordCount;

/* One worker's memory. */
typedef struct Workspace {
    WordCount *counts; /* by word */
    int32 *bounds, *words;
    int64_t counts_room, bounds_room, words_room;
} Workspace;

struct Batches {
    Runtime *runtime;
    Lexicon *lexicon;
    CountsHandler handler;
    void *argument;
    Workspace *workspaces;
    int32 n_words; /* that the workspaces know */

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

    *batches = (Batches){.runtime = runtime,
                         .lexicon = lexicon,
                         .handler = handler,
                         .argument = argument,
                         .workspaces = ALLOCATE(runtime, Workspace, runtime->workers)};
    return batches;
}

static void never_poll(Runtime *runtime)
{
}

static void count_document(const Batches *batches, Workspace workspace, Document *document)
{
    char *text = batches->text + document->start;
    SingleEntry *counts = batches->counts + document->start / 2;
    int32 length = (int32)text_clean(&(Runtime){.poll = never_poll}, text, document->length);
    int32 n_runs = text_find_runs(text, length, workspace.bounds), n_present = 0, left = 0,
          n_counts = 0;

    interner_find_all(lexicon_words(batches->lexicon), text, workspace.bounds, n_runs,
                      workspace.words);
    for (int64 run = 0; run < n_runs; run++) {
        int32 word = workspace.words[run], start = workspace.bounds[2 * run];

        if (word == NOT_FOUND || workspace.counts[word].feature == ASK_LEXICON) {
            /* The byte after the run comes too, to keep runs apart. */
            int32 bytes = workspace.bounds[2 * run + 1] + 1 - start;

            memmove(text + left, text + start, bytes);
            left += bytes;
        } else {
            workspace.words[n_present] = word;
            n_present += workspace.counts[word].in_document++ == 0;
        }
    }
    for (int32 i = 0; i < n_present; i++) {
        WordCount *count = &workspace.counts[workspace.words[i]];

        counts[n_counts] = (SingleEntry){count->feature, (float)count->in_document};
        n_counts += count->feature != NO_FEATURE;
        count->total += count->in_document;
        count->in_document = 0;
    }
    document->length = left;
    document->n_counts = n_counts;
}

static void count_documents(void *argument, int64_t first, int64_t end, int worker)
{
    const Batches *batches = argument;

    for (int64_t i = first; i < end; i++)
        count_document(batches, batches->workspaces[worker], &batches->documents[i]);
}

static void prepare_workspaces(Batches *batches)
{
    Runtime *runtime = batches->runtime;
    int32 n_words = interner_count(lexicon_words(batches->lexicon));

    for (Workspace *each = batches->workspaces; each < batches->workspaces + runtime->workers;
         each++) {
        RESERVE(runtime, each->counts, each->counts_room, n_words);
        RESERVE(runtime, each->bounds, each->bounds_room, batches->longest + 1);
        RESERVE(runtime, each->words, each->words_room, batches->longest / 2 + 1);
    }
    for (; batches->n_words < n_words; batches->n_words++) {
        int32 feature = lexicon_feature_of_run(batches->lexicon, batches->n_words);

        for (int worker = 0; worker < runtime->workers; worker++)
            batches->workspaces[worker].counts[batches->n_words].feature = feature;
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
    prepare_workspaces(batches);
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
    for (Workspace *each = batches->workspaces; each < batches->workspaces + runtime->workers;
         each++) {
        for (int32 word = 0; word < batches->n_words; word++)
            lexicon_add_to_total(batches->lexicon, word, each->counts[word].total);
        RELEASE(runtime, each->counts);
        RELEASE(runtime, each->bounds);
        RELEASE(runtime, each->words);
    }
    RELEASE(runtime, batches->text);
    RELEASE(runtime, batches->counts);
    RELEASE(runtime, batches->documents);
    RELEASE(runtime, batches->entries);
    RELEASE(runtime, batches->workspaces);
    RELEASE(runtime, batches);
}
