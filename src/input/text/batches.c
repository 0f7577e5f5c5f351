#include "postgres.h"

#include "input/text/batches.h"
#include "input/text/recent_words.h"
#include "miscadmin.h"

#define BYTES_PER_TASK 8192
#define BYTES_PER_WORD 6

/* Room for the UTF-16 of a long sentence in a script without spaces. */
#define UNITS_BYTES (16 << 10)

#define PREFETCH_DISTANCE 24
#define LEFT_OUT PG_INT32_MIN

/* One thread's memory. */
typedef struct __attribute__((aligned(CACHE_LINE))) Workspace {
    Tokenizer tokenizer;
    const Interner *spellings;
    RecentWords recent;
    int64 *totals; /* by word */
    int32 *words;
    char *new_words; /* each ends in a zero */
    int32 n_words, new_bytes;
    int32 room; /* the document's length, which bounds its new bytes and twice its words */
    bool is_full;
    int64_t totals_room, words_room, new_words_room;
} Workspace;

struct Batches {
    Job *job;
    Lexicon *lexicon;
    Workspace *workspaces;
    Shelves *shelves;
    Shelf splitting;
    Corpus corpus;
    int64 n_words;
    bool *is_left_out; /* by word, as far as it was known when the batch began */
    int32 n_known;
    int64_t sequences_room, left_out_room;
};

static void look_up_words(void *argument, const Span *words, int count)
{
    Workspace *self = argument;
    int32 *numbers = self->words + self->n_words;

    self->is_full |= 2 * (self->n_words + count) > self->room;
    if (self->is_full)
        return;
    recent_words_find(self->recent, self->spellings, words, count, numbers);
    self->n_words += count;
    for (int i = 0; i < count; i++) {
        if (numbers[i] != NOT_FOUND)
            continue;
        self->is_full |= self->new_bytes + words[i].length >= self->room;
        if (self->is_full)
            return;
        memcpy(self->new_words + self->new_bytes, words[i].bytes, words[i].length);
        self->new_bytes += words[i].length;
        self->new_words[self->new_bytes++] = '\0';
    }
}

/* Counts the known words, and closes the gaps of those that no later step needs. */
static int32 total_words(const bool *is_left_out, int64 *totals, int32 *words, int32 count)
{
    int32 kept = 0;

    for (int32 i = 0; i < count; i++) {
        int32 soon = Max(0, words[Min(i + PREFETCH_DISTANCE, count - 1)]);

        __builtin_prefetch(&totals[soon]);
        __builtin_prefetch(&is_left_out[soon]);
        if (words[i] != NOT_FOUND) {
            totals[words[i]]++;
            words[i] |= is_left_out[words[i]] * LEFT_OUT;
        }
    }
    for (int32 i = 0; i < count; i++) {
        int32 word = words[kept] = words[i];

        kept += word >= NOT_FOUND;
    }
    return kept;
}

/*
 * The sequence gets NOT_FOUND for each new word, and their spellings replace the text. A task that
 * lacks memory leaves it no words and the text clean, for the backend to split.
 */
static void split_document(Batches *batches, Workspace *self, Document *document)
{
    char *text = batches->splitting.text + document->start;
    Splitter *splitter = &self->tokenizer.splitter;
    int64 n_numbers = splitter->n_numbers, n_too_long = splitter->n_too_long;

    shelves_prepare(batches->shelves, &batches->splitting, document);
    if (document->readiness != DOCUMENT_CLEAN)
        return;
    self->n_words = self->new_bytes = 0;
    self->room = document->length;
    self->is_full = false;
    if (!tokenizer_split(&self->tokenizer, text, document->length, look_up_words, self) ||
        self->is_full) {
        splitter->n_numbers = n_numbers;
        splitter->n_too_long = n_too_long;
        return;
    }
    document->sequence.count =
        batches->lexicon->known
            ? self->n_words
            : total_words(batches->is_left_out, self->totals, self->words, self->n_words);
    document->sequence.words =
        arena_claim(&batches->corpus.memory, sizeof(int32) * document->sequence.count);
    memcpy(document->sequence.words, self->words, sizeof(int32) * document->sequence.count);
    memcpy(text, self->new_words, self->new_bytes);
    document->length = self->new_bytes;
}

static void split_documents(void *argument, int64_t first, int64_t end, int worker)
{
    Batches *batches = argument;

    for (int64_t i = first; i < end; i++)
        split_document(batches, &batches->workspaces[worker], &batches->splitting.documents[i]);
}

static void reserve_totals(Batches *batches, Workspace *workspace)
{
    RESERVE(&batches->job->runtime, workspace->totals, workspace->totals_room,
            interner_count(batches->lexicon->spellings));
}

static void prepare_workspaces(Batches *batches, int64 longest)
{
    Runtime *runtime = &batches->job->runtime;
    const Lexicon *lexicon = batches->lexicon;

    for (Workspace *each = batches->workspaces; each < batches->workspaces + runtime->workers;
         each++) {
        Tokenizer *tokenizer = &each->tokenizer;

        if (!each->recent.slots)
            each->recent = recent_words_create(runtime, shelves_bytes(batches->shelves) +
                                                            batches->splitting.n_text);
        if (!lexicon->known)
            reserve_totals(batches, each);
        RESERVE(runtime, each->words, each->words_room, longest / 2 + 1);
        RESERVE(runtime, each->new_words, each->new_words_room, longest + 1);
        if (tokenizer->of_lexemes) {
            (void)scratch_reserve(runtime, &tokenizer->order.occurrences, 4 * longest);
        } else {
            (void)scratch_reserve(runtime, &tokenizer->splitter.normalizer.text, 2 * longest + 64);
            (void)scratch_reserve(runtime, &tokenizer->splitter.normalizer.units,
                                  Min(UNITS_BYTES, 4 * longest));
        }
    }
    if (lexicon->known)
        return;
    RESERVE(runtime, batches->is_left_out, batches->left_out_room,
            interner_count(lexicon->spellings));

    for (; batches->n_known < lexicon->n_words && !lexicon_minds_context(lexicon);
         batches->n_known++)
        batches->is_left_out[batches->n_known] =
            batches->n_known != BREAK_WORD && lexicon->words[batches->n_known].n_stems == 0;
}

static void add_sequence(Batches *batches, Sequence sequence)
{
    Corpus *corpus = &batches->corpus;

    RESERVE(&batches->job->runtime, corpus->sequences, batches->sequences_room, corpus->count + 1);
    corpus->sequences[corpus->count++] = sequence;
    batches->n_words += sequence.count;
}

/* Takes over a sequence that the backend has read itself. */
static void add_own_sequence(Batches *batches, Sequence own)
{
    Runtime *runtime = &batches->job->runtime;
    Sequence copy = {arena_take(runtime, &batches->corpus.memory, sizeof(int32) * own.count)};

    reserve_totals(batches, batches->workspaces);
    for (; copy.count < own.count; copy.count++)
        batches->workspaces->totals[copy.words[copy.count] = own.words[copy.count]]++;
    RELEASE(runtime, own.words);
    add_sequence(batches, copy);
}

static void number_new_words(Batches *batches, const Document *document)
{
    const char *next = batches->splitting.text + document->start, *end = next + document->length;
    Workspace *own = batches->workspaces;

    for (const char *each = next; each < end; each += strlen(each) + 1)
        interner_prefetch(batches->lexicon->spellings, each, (int32)strlen(each));
    for (int32 *word = document->sequence.words; next < end; word++) {
        if (*word != NOT_FOUND)
            continue;

        int32 length = (int32)strlen(next);

        *word = interner_add(batches->lexicon->spellings, next, length);
        next += length + 1;
        if (batches->lexicon->known)
            continue;
        RESERVE(&batches->job->runtime, own->totals, own->totals_room, *word + 1);
        own->totals[*word]++;
    }
}

/* Waits for the batch that is being split. Only now may the lexicon get new spellings. */
static void collect_batch(Batches *batches)
{
    Runtime *runtime = &batches->job->runtime;
    Shelf *batch = &batches->splitting;

    finish_background();
    for (int64 d = 0; d < batch->count; d++) {
        const Document *each = &batch->documents[d];

        if (each->sequence.words) {
            number_new_words(batches, each);
            add_sequence(batches, each->sequence);
        } else if (each->readiness == DOCUMENT_CLEAN) {
            add_own_sequence(batches, read_clean_document(runtime, batches->lexicon,
                                                          batch->text + each->start, each->length));
        } else {
            add_own_sequence(batches,
                             read_document(runtime, batches->lexicon, shelf_columns(batch, each)));
        }
        CHECK_FOR_INTERRUPTS();
    }
    shelf_release(runtime, batch);
}

void batches_read(Batches *batches)
{
    for (Shelf next; (next = shelves_take(batches->shelves)).count > 0;) {
        collect_batch(batches);
        batches->splitting = next;
        if (!next.text)
            continue;
        prepare_workspaces(batches, next.longest);
        arena_reserve(&batches->job->runtime, &batches->corpus.memory,
                      sizeof(int32) * (next.n_text / 2 + next.count));
        job_begin_background(batches->job, next.count,
                             divide_up((int64)next.count * BYTES_PER_TASK, next.n_text),
                             split_documents, batches);
        lexicon_define_words(batches->lexicon);
    }
}

int64 batches_count_words(const Batches *batches)
{
    return batches->n_words +
           (shelves_bytes(batches->shelves) + batches->splitting.n_text) / BYTES_PER_WORD;
}

static void end_batches(void *argument)
{
    Batches *batches = argument;

    withdraw_spare_work();
    finish_background();
    for (int worker = 0; worker < batches->job->runtime.workers; worker++)
        normalizer_close(&batches->workspaces[worker].tokenizer.splitter.normalizer);
}

Batches *batches_create(Job *job, Lexicon *lexicon, Shelves *shelves)
{
    Runtime *runtime = &job->runtime;
    Batches *batches = ALLOCATE(runtime, Batches, 1);
    const Tokenizer *model = &lexicon->tokenizer;

    *batches = (Batches){job, lexicon, ALLOCATE(runtime, Workspace, runtime->workers), shelves};
    for (int worker = 0; worker < runtime->workers; worker++) {
        Tokenizer *own = &batches->workspaces[worker].tokenizer;

        batches->workspaces[worker].spellings = lexicon->spellings;
        own->of_lexemes = model->of_lexemes;
        own->order = (LexemeOrder){model->order.by_position, model->order.marks_gaps};
        own->splitter.marks_breaks = model->splitter.marks_breaks;
        own->splitter.keeps_numbers = model->splitter.keeps_numbers;

        own->splitter.negations = model->splitter.negations;

        own->splitter.normalizer.keeps_case = model->splitter.normalizer.keeps_case;
        own->splitter.normalizer.version = model->splitter.normalizer.version;
        own->splitter.normalizer.turkish = model->splitter.normalizer.turkish;
    }
    job_on_end(job, end_batches, batches);
    shelves_set_splitter(shelves, &model->splitter);
    return batches;
}

static void add_up_workspace(Batches *batches, Workspace *workspace)
{
    Runtime *runtime = &batches->job->runtime;
    Corpus *corpus = &batches->corpus;
    Splitter *splitter = &workspace->tokenizer.splitter;

    for (int64 word = 0;
         corpus->totals && word < Min(workspace->totals_room, batches->lexicon->n_words); word++)
        corpus->totals[word] += workspace->totals[word];
    corpus->n_numbers += splitter->n_numbers;
    corpus->n_too_long += splitter->n_too_long;
    RELEASE(runtime, workspace->recent.slots);
    RELEASE(runtime, workspace->totals);
    RELEASE(runtime, workspace->words);
    RELEASE(runtime, workspace->new_words);
    RELEASE(runtime, workspace->tokenizer.order.occurrences.bytes);
    RELEASE(runtime, splitter->normalizer.text.bytes);
    RELEASE(runtime, splitter->normalizer.units.bytes);
}

Corpus batches_finish(Batches *batches)
{
    Runtime *runtime = &batches->job->runtime;
    Lexicon *lexicon = batches->lexicon;

    batches_read(batches);
    collect_batch(batches);
    lexicon_define_words(lexicon);
    batches->corpus.totals = lexicon->known ? NULL : ALLOCATE(runtime, int64, lexicon->n_words);
    batches->corpus.n_numbers = lexicon->tokenizer.splitter.n_numbers;
    batches->corpus.n_too_long = lexicon->tokenizer.splitter.n_too_long;
    for (int worker = 0; worker < runtime->workers; worker++)
        add_up_workspace(batches, &batches->workspaces[worker]);

    RELEASE(runtime, batches->is_left_out);
    return batches->corpus;
}

void corpus_release(Runtime *runtime, Corpus *corpus)
{
    RELEASE(runtime, corpus->sequences);
    RELEASE(runtime, corpus->totals);
    arena_release(runtime, &corpus->memory);
}
