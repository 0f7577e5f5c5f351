#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/text/lexicon.h"
#include "input/text/splitter.h"
#include "input/text/stemmer.h"
#include "util/arena.h"
#include "util/utf8.h"

/* Lexemes of a tsvector and pairs of words are words too, under keys that no text can give. */
#define LEXEME_KEY '\1'
#define PAIR_KEY '\2'

#define NO_WORD (-1)

typedef struct Word {
    int32 in_document;
    int32 first_feature; /* in word_features */
    int32 n_features;    /* 0 for a stop word; several from some dictionaries */
    bool listed;         /* in the option stop_words */
    int64 total;
    const char *spelling;
} Word;

struct Lexicon {
    Runtime *runtime;
    const char *language;
    bool pairs;
    Splitter splitter;
    Stemmer *stemmer; /* looked up only to read text */
    MemoryContext scratch;

    Interner *features;
    int32 n_listed;         /* the features of the option stop_words come first */
    Interner *listed_words; /* as they were given, for a tsvector that is not stemmed */
    Interner *keys;
    Word *words;
    int32 *word_features;
    int32 n_words, n_word_features;
    Arena spellings;

    /* The document at hand. */
    char *text;
    int64 length;
    int32 *present; /* its distinct words */
    int32 n_present, previous;
    Entry *entries;

    struct {
        int64_t words, word_features, text, present, entries;
    } room;
};

static void refuse_icu(const char *error)
{
    ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR), errmsg("ICU could not split text: %s", error));
}

static void close_splitter(void *splitter)
{
    splitter_close(splitter);
}

/* NOT_FOUND if nothing is left of it, or if the database could not show it. */
static int32 feature_of(Lexicon *lexicon, const char *lexeme)
{
    int32 length = (int32)strlen(lexeme);

    if (length > MAX_FOLD_BYTES)
        return NOT_FOUND;

    const char *folded = splitter_fold(&lexicon->splitter, lexeme, &length);

    if (length == 0 || (folded != lexeme && !try_from_utf8(pnstrdup(folded, length))))
        return NOT_FOUND;
    return interner_add(lexicon->features, folded, length);
}

static const Stemmer *stemmer_of(Lexicon *lexicon)
{
    if (!lexicon->stemmer)
        lexicon->stemmer = stemmer_create(lexicon->runtime, from_utf8(lexicon->language));
    return lexicon->stemmer;
}

/* Gives the newest word a feature. */
static void attach_feature(Lexicon *lexicon, int32 feature)
{
    Word *word = &lexicon->words[lexicon->n_words - 1];

    word->listed |= feature != NOT_FOUND && feature < lexicon->n_listed;
    if (feature < lexicon->n_listed)
        return;
    for (int32 i = 0; i < word->n_features; i++)
        if (lexicon->word_features[word->first_feature + i] == feature)
            return;
    RESERVE(lexicon->runtime, lexicon->word_features, lexicon->room.word_features,
            lexicon->n_word_features + 1);
    lexicon->word_features[lexicon->n_word_features++] = feature;
    word->n_features++;
}

static const char *first_feature_name(const Lexicon *lexicon, const Word *word)
{
    return interner_key(lexicon->features, lexicon->word_features[word->first_feature]);
}

static void define_pair(Lexicon *lexicon, Word *pair, const char *key)
{
    int32 halves[2];

    memcpy(halves, key + 1, sizeof(halves));

    const Word *first = &lexicon->words[halves[0]], *second = &lexicon->words[halves[1]];
    const char *spelling = psprintf("%s %s", first->spelling, second->spelling);
    const char *name =
        psprintf("%s %s", first_feature_name(lexicon, first), first_feature_name(lexicon, second));

    pair->spelling =
        arena_copy_string(lexicon->runtime, &lexicon->spellings, spelling, strlen(spelling));
    attach_feature(lexicon, interner_add_string(lexicon->features, name));
}

static pg_noinline void define_word(Lexicon *lexicon, const char *key)
{
    MemoryContext caller = MemoryContextSwitchTo(lexicon->scratch);
    ListCell *lexeme;

    RESERVE(lexicon->runtime, lexicon->words, lexicon->room.words, lexicon->n_words + 1);

    Word *word = &lexicon->words[lexicon->n_words++];

    *word = (Word){.first_feature = lexicon->n_word_features, .spelling = key};
    if (*key == PAIR_KEY) {
        define_pair(lexicon, word, key);
    } else if (*key == LEXEME_KEY) {
        word->listed = interner_find_string(lexicon->listed_words, key + 1) != NOT_FOUND;
        if (!word->listed)
            attach_feature(lexicon, feature_of(lexicon, key + 1));
        if (word->n_features > 0)
            word->spelling = first_feature_name(lexicon, word);
    } else if (!stemmer_is_filler(stemmer_of(lexicon), key)) {
        List *lexemes = stemmer_lexemes(stemmer_of(lexicon), key);

        foreach (lexeme, lexemes)
            attach_feature(lexicon, feature_of(lexicon, lfirst(lexeme)));
    }
    MemoryContextSwitchTo(caller);
    MemoryContextReset(lexicon->scratch);
}

static inline int32 find_word(Lexicon *lexicon, const char *key, int32 length)
{
    int32 number = interner_add(lexicon->keys, key, length);

    if (number == lexicon->n_words)
        define_word(lexicon, interner_key(lexicon->keys, number));
    return number;
}

static inline void count_word(Lexicon *lexicon, int32 number)
{
    RESERVE(lexicon->runtime, lexicon->present, lexicon->room.present, lexicon->n_present + 1);
    /* No branch, since whether a word is new to the document cannot be guessed. */
    lexicon->present[lexicon->n_present] = number;
    lexicon->n_present += lexicon->words[number].in_document++ == 0;
}

/* A pair is two words that are neighbours once the stop words are gone. */
static void count_pair(Lexicon *lexicon, int32 number)
{
    int32 halves[2] = {lexicon->previous, number};
    char key[1 + sizeof(halves)] = {PAIR_KEY};

    if (lexicon->words[number].n_features == 0)
        return;
    memcpy(key + 1, halves, sizeof(halves));
    if (lexicon->previous != NO_WORD)
        count_word(lexicon, find_word(lexicon, key, sizeof(key)));
    lexicon->previous = number;
}

static void take_word(void *argument, const char *spelling, int32_t length)
{
    Lexicon *lexicon = argument;
    int32 number = find_word(lexicon, spelling, length);

    count_word(lexicon, number);
    if (lexicon->pairs)
        count_pair(lexicon, number);
}

static void list_stop_word(void *argument, const char *spelling, int32_t length)
{
    Lexicon *lexicon = argument;
    List *lexemes = stemmer_lexemes(stemmer_of(lexicon), pnstrdup(spelling, length));
    ListCell *lexeme;

    (void)interner_add(lexicon->listed_words, spelling, length);
    foreach (lexeme, lexemes)
        (void)feature_of(lexicon, lfirst(lexeme));
}

Lexicon *lexicon_create(Job *job, const TextRules *rules, Interner *features)
{
    Runtime *runtime = &job->runtime;
    Lexicon *lexicon = ALLOCATE(runtime, Lexicon, 1);

    Assert(interner_count(features) == 0);
    *lexicon = (Lexicon){
        .runtime = runtime,
        .language = MemoryContextStrdup(job->heap.context, rules->language),
        .pairs = rules->ngrams == 2,
        .splitter = {runtime, refuse_icu},
        .scratch = AllocSetContextCreate(job->heap.context, "nnmf word", ALLOCSET_DEFAULT_SIZES),
        .features = features,
        .listed_words = interner_create(runtime, 0),
        .keys = interner_create(runtime, 0),
        .previous = NO_WORD,
    };
    job_on_end(job, close_splitter, &lexicon->splitter);

    for (int32 i = 0; i < rules->stop_words.count; i++) {
        char *copy = pstrdup(rules->stop_words.items[i]);

        splitter_split(&lexicon->splitter, copy, strlen(copy), list_stop_word, lexicon);
        CHECK_FOR_INTERRUPTS();
    }
    lexicon->n_listed = interner_count(features);
    lexicon->splitter.n_numbers = lexicon->splitter.n_too_long = 0;
    return lexicon;
}

void lexicon_add_text(Lexicon *lexicon, const text *column)
{
    int32 length = (int32)VARSIZE_ANY_EXHDR(column);
    const char *bytes = text_to_utf8(VARDATA_ANY(column), &length);

    RESERVE(lexicon->runtime, lexicon->text, lexicon->room.text, lexicon->length + length + 2);
    memcpy(lexicon->text + lexicon->length, bytes, length);
    lexicon->length += length;
    lexicon->text[lexicon->length++] = '\n';
}

typedef struct Occurrence {
    int32 position, word;
    int32 lexeme; /* its place in the tsvector, which orders those at one position */
} Occurrence;

static int by_position(const void *left, const void *right)
{
    const Occurrence *a = left, *b = right;

    return a->position != b->position ? a->position - b->position : a->lexeme - b->lexeme;
}

void lexicon_add_tsvector(Lexicon *lexicon, TSVector vector)
{
    /* Each position takes two bytes of the value. */
    Occurrence *occurrences = palloc(lexicon->pairs ? sizeof(Occurrence) * VARSIZE(vector) / 2 : 0);
    size_t count = 0;

    for (int32 i = 0; i < vector->size; i++) {
        WordEntry *entry = &ARRPTR(vector)[i];
        int32 length = (int32)entry->len;
        const char *lexeme = text_to_utf8(STRPTR(vector) + entry->pos, &length);
        char *key = palloc(1 + length);

        key[0] = LEXEME_KEY;
        memcpy(key + 1, lexeme, length);

        int32 word = find_word(lexicon, key, 1 + length);

        for (int p = 0; p < Max(1, POSDATALEN(vector, entry)); p++) {
            count_word(lexicon, word);
            if (lexicon->pairs && entry->haspos)
                occurrences[count++] =
                    (Occurrence){WEP_GETPOS(POSDATAPTR(vector, entry)[p]), word, i};
        }
        CHECK_FOR_INTERRUPTS();
    }
    qsort(occurrences, count, sizeof(Occurrence), by_position);
    for (size_t i = 0; i < count; i++)
        count_pair(lexicon, occurrences[i].word);
}

Sample lexicon_count(Lexicon *lexicon)
{
    int32 count = 0;

    if (lexicon->length > 0)
        splitter_split(&lexicon->splitter, lexicon->text, lexicon->length, take_word, lexicon);
    for (int32 i = 0; i < lexicon->n_present; i++) {
        Word *word = &lexicon->words[lexicon->present[i]];

        RESERVE(lexicon->runtime, lexicon->entries, lexicon->room.entries,
                count + word->n_features);
        for (int32 f = 0; f < word->n_features; f++)
            lexicon->entries[count++] =
                (Entry){lexicon->word_features[word->first_feature + f], word->in_document};
        word->total += word->in_document;
        word->in_document = 0;
    }
    lexicon->length = 0;
    lexicon->n_present = 0;
    lexicon->previous = NO_WORD;
    return (Sample){.entries = lexicon->entries, .count = count};
}

const Interner *lexicon_words(const Lexicon *lexicon)
{
    return lexicon->keys;
}

int32 lexicon_feature_of_run(const Lexicon *lexicon, int32 word)
{
    const Word *known = &lexicon->words[word];

    if (known->n_features > 1 || !word_is_its_own_run(known->spelling))
        return ASK_LEXICON;
    return known->n_features == 0 ? NO_FEATURE : lexicon->word_features[known->first_feature];
}

void lexicon_add_to_total(Lexicon *lexicon, int32 word, int64 count)
{
    lexicon->words[word].total += count;
}

void lexicon_add_clean_text(Lexicon *lexicon, const char *text, int32 length)
{
    splitter_split_clean(&lexicon->splitter, text, length, take_word, lexicon);
}

static bool is_commoner(const Word *a, const Word *b)
{
    return a->total != b->total ? a->total > b->total : strcmp(a->spelling, b->spelling) < 0;
}

const char **lexicon_displays(const Lexicon *lexicon, const int32 *positions,
                              const char *const *names, int32 count)
{
    Runtime *runtime = lexicon->runtime;
    const Word **commonest = ALLOCATE(runtime, const Word *, count);
    const char **displays = ALLOCATE(runtime, const char *, count);
    Arena copies = {0}; /* lives as long as the runtime */

    for (const Word *word = lexicon->words; word < lexicon->words + lexicon->n_words; word++) {
        for (int32 f = 0; f < word->n_features; f++) {
            int32 position = positions[lexicon->word_features[word->first_feature + f]];

            if (position != NOT_FOUND &&
                (!commonest[position] || is_commoner(word, commonest[position])))
                commonest[position] = word;
        }
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; i < count; i++) {
        const char *spelling = commonest[i] ? commonest[i]->spelling : names[i];

        if (strcmp(spelling, names[i]) != 0)
            displays[i] = arena_copy_string(runtime, &copies, spelling, strlen(spelling));
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(runtime, commonest);
    return displays;
}

DroppedWords lexicon_dropped(const Lexicon *lexicon)
{
    DroppedWords dropped = {lexicon->splitter.n_numbers, lexicon->splitter.n_too_long};

    for (const Word *word = lexicon->words; word < lexicon->words + lexicon->n_words; word++) {
        if (word->n_features > 0)
            continue;
        if (word->listed)
            dropped.listed += word->total;
        else
            dropped.stop_words += word->total;
    }
    return dropped;
}

void lexicon_release(Lexicon *lexicon)
{
    Runtime *runtime = lexicon->runtime;

    interner_release(lexicon->keys);
    arena_release(runtime, &lexicon->spellings);
    RELEASE(runtime, lexicon->words);
    RELEASE(runtime, lexicon->word_features);
    RELEASE(runtime, lexicon->text);
    RELEASE(runtime, lexicon->present);
    RELEASE(runtime, lexicon->entries);
}
