#include "postgres.h"

#include "miscadmin.h"

#include "input/keys.h"
#include "input/text/ascii.h"
#include "input/text/characters.h"
#include "input/text/counting.h"
#include "input/text/documents.h"
#include "input/text/korean.h"
#include "input/text/pairs.h"

#define DOCUMENTS_PER_TASK 16
#define PREFETCH_DISTANCE 16

typedef struct Documents {
    Runtime *runtime;
    Lexicon *lexicon;
    Corpus corpus;
    int64 fewest;
    Usage *usages; /* by feature, and then by pair */
    int32 n_usages;
    int64_t usages_room;
    int64 n_rare;
    _Atomic int64 n_in_phrases;
} Documents;

static void drop_in_documents(void *argument, int64_t first, int64_t end, int worker)
{
    Documents *self = argument;

    for (int64_t j = first; j < end; j++)
        self->n_in_phrases +=
            drop_by_context(self->lexicon, &self->corpus.sequences[j], self->runtime->cancelled);
}

static void add_common_pair(void *argument, Usage pair)
{
    Documents *self = argument;

    if (pair.total < self->fewest) {
        self->n_rare++;
        return;
    }
    if (self->n_usages == MAX_INTERNED_KEYS)
        refuse_many_keys();
    RESERVE(self->runtime, self->usages, self->usages_room, self->n_usages + 1);
    self->usages[self->n_usages++] = pair;
}

static void settle_words(Documents *self)
{
    if (lexicon_minds_context(self->lexicon))
        self->runtime->parallel_for(self->runtime, self->corpus.count, DOCUMENTS_PER_TASK,
                                    drop_in_documents, self);
    if (self->lexicon->has_pairs && !self->lexicon->known)
        find_pairs(self->runtime, self->lexicon, &self->corpus, add_common_pair, self);
}

Sample *documents_with_known_features(Runtime *runtime, Lexicon *lexicon, Corpus corpus)
{
    settle_words(&(Documents){runtime, lexicon, corpus});

    Sample *samples = count_corpus(runtime, lexicon, &corpus, lexicon->known->n_distinct);

    corpus_release(runtime, &corpus);
    return samples;
}

static DroppedWords add_up_words(Documents *self)
{
    const Lexicon *lexicon = self->lexicon;
    DroppedWords dropped = {self->corpus.n_numbers, self->corpus.n_too_long};

    self->n_usages = interner_count(lexicon->features);
    RESERVE(self->runtime, self->usages, self->usages_room, self->n_usages);
    for (int32 number = FIRST_WORD; number < lexicon->n_words; number++) {
        const Word *word = &lexicon->words[number];
        int64 total = self->corpus.totals[number];

        __builtin_prefetch(&self->usages[Max(
            0, lexicon->words[Min(number + PREFETCH_DISTANCE, lexicon->n_words - 1)].stem)]);

        dropped.numbers += word->stem == DROPPED_NUMBER ? total : 0;
        dropped.too_long += word->stem == DROPPED_LONG_WORD ? total : 0;
        dropped.stop_words += word->stem == DROPPED_STOP_WORD ? total : 0;
        dropped.listed += word->stem == DROPPED_LISTED ? total : 0;
        for (int32 f = 0; f < word->n_features; f++) {
            Usage *usage = &self->usages[lexicon->word_features[word->first_feature + f]];

            if (f < word->n_stems)
                usage_add(lexicon, usage, (Usage){.count = total, .words = {number, BREAK_WORD}});
            else
                usage->total += total;
        }
        CHECK_FOR_INTERRUPTS();
    }
    return dropped;
}

/* A lexeme shows as its name, and a piece has no spelling. */
static const char *display_of(const Documents *self, Arena *copies, const int32 *words,
                              const char *name)
{
    const Lexicon *lexicon = self->lexicon;

    if (lexicon->tokenizer.of_lexemes || words[0] == BREAK_WORD)
        return NULL;

    char spelling[2 * MAX_WORD_BYTES + 2];
    char *end = stpcpy(spelling, interner_key(lexicon->spellings, words[0]));

    if (words[1] != BREAK_WORD)
        end = stpcpy(stpcpy(end, " "), interner_key(lexicon->spellings, words[1]));
    for (char *each = spelling; lexicon->tokenizer.splitter.normalizer.keeps_case && each < end;
         each++)
        *each = lowered(*each);
    /* A Korean noun reads best without its particle. */
    return strcmp(spelling, name) == 0 ||
                   (lexicon->tokenizer.splitter.normalizer.version > 2 && is_korean(name))
               ? NULL
               : arena_copy_string(self->runtime, copies, spelling, end - spelling);
}

/* Returns NULL for a feature or a pair that does not stay. */
static const char *name_of(const Documents *self, Arena *copies, int32 number)
{
    const Lexicon *lexicon = self->lexicon;
    const Usage *usage = &self->usages[number];
    char pair[LONGEST_PAIR];

    if (number < interner_count(lexicon->features)) {
        const char *name = interner_key(lexicon->features, number);

        return usage->total >= self->fewest || lexicon_always_keeps(lexicon, name) ? name : NULL;
    }

    int32 length = lexicon_name_pair(lexicon, lexicon->words[usage->words[0]].stem,
                                     lexicon->words[usage->words[1]].stem, pair);

    return length > 0 ? arena_copy_string(self->runtime, copies, pair, length) : NULL;
}

/* These two fetch the strings of the next usages together, since each takes several waits. */
static void prefetch_stems(const Documents *self, int32 first)
{
    const Lexicon *lexicon = self->lexicon;

    for (int32 i = Max(first, interner_count(lexicon->features));
         i < Min(self->n_usages, first + WORDS_AT_ONCE); i++)
        __builtin_prefetch(
            interner_key(lexicon->features, lexicon->words[self->usages[i].words[1]].stem));
}

static void prefetch_spellings(const Documents *self, int32 first)
{
    for (int32 i = first; i < Min(self->n_usages, first + WORDS_AT_ONCE); i++)
        for (int place = 0; place < 2; place++)
            __builtin_prefetch(
                interner_key(self->lexicon->spellings, self->usages[i].words[place]));
}

/* Returns each usage's place among the names, or NOT_FOUND. */
static int32 *name_features(Documents *self, CountedDocuments *result)
{
    Runtime *runtime = self->runtime;
    int32 *places = ALLOCATE(runtime, int32, self->n_usages), count = 0;
    const char **names = ALLOCATE(runtime, const char *, self->n_usages);
    Arena pairs = {0}, spellings = {0};

    for (int32 number = 0; number < self->n_usages; number++) {
        if (number % WORDS_AT_ONCE == 0)
            prefetch_stems(self, number);
        names[count] = name_of(self, &pairs, number);
        places[number] = names[count] ? count++ : NOT_FOUND;
        CHECK_FOR_INTERRUPTS();
    }

    SortedKeys sorted = keys_sort_spelled(runtime, names, count, InvalidOid);
    const char **displays = ALLOCATE(runtime, const char *, sorted.count);

    for (int32 number = 0; number < self->n_usages; number++) {
        int32 place = places[number];

        if (number % WORDS_AT_ONCE == 0)
            prefetch_spellings(self, number);
        if (place != NOT_FOUND) {
            __builtin_prefetch(
                &displays[sorted.positions[Min(place + PREFETCH_DISTANCE, count - 1)]]);
            places[number] = sorted.positions[place];
            displays[places[number]] =
                display_of(self, &spellings, self->usages[number].words, names[place]);
        }
        CHECK_FOR_INTERRUPTS();
    }
    self->n_rare += self->n_usages - count;
    result->n_features = sorted.count;
    result->names = sorted.names;
    result->displays = copy_strings(runtime, displays, sorted.count);
    RELEASE(runtime, displays);
    RELEASE(runtime, sorted.positions);
    RELEASE(runtime, names);
    arena_release(runtime, &pairs);
    arena_release(runtime, &spellings);
    return places;
}

/* The table of pairs is made only now, when its size is known. */
static void index_pairs(const Documents *self, const int32 *places)
{
    Lexicon *lexicon = self->lexicon;
    int32 first = interner_count(lexicon->features), count = self->n_usages - first;
    int32(*stems)[2] = self->runtime->allocate(self->runtime, count, sizeof(*stems));

    interner_release(lexicon->pairs);
    lexicon->pairs = interner_create(self->runtime, count);
    lexicon->pair_features =
        memcpy(ALLOCATE(self->runtime, int32, count), places + first, sizeof(int32) * count);
    for (int64 i = 0; self->usages && i < 2 * (int64)count; i++)
        stems[i / 2][i % 2] = lexicon->words[self->usages[first + i / 2].words[i % 2]].stem;
    for (int32 i = 0; i < count; i++) {
        interner_prefetch(lexicon->pairs, (char *)stems[Min(i + PREFETCH_DISTANCE, count - 1)],
                          sizeof(*stems));
        (void)interner_add(lexicon->pairs, (char *)stems[i], sizeof(*stems));
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(self->runtime, stems);
}

CountedDocuments documents_with_features(Runtime *runtime, Lexicon *lexicon, Corpus corpus,
                                         int64 fewest)
{
    Documents self = {runtime, lexicon, corpus, fewest};
    CountedDocuments result = {.dropped = add_up_words(&self)};

    settle_words(&self);

    int32 *places = name_features(&self, &result);

    lexicon_renumber(lexicon, places);
    index_pairs(&self, places);
    RELEASE(runtime, self.usages);
    RELEASE(runtime, places);
    result.samples = count_corpus(runtime, lexicon, &corpus, result.n_features);
    result.dropped.listed += self.n_in_phrases;
    result.dropped.rare = self.n_rare;
    corpus_release(runtime, &corpus);
    lexicon_release(lexicon);
    return result;
}
