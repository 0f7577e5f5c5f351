#include "postgres.h"

#include "miscadmin.h"

#include "input/keys.h"
#include "input/text/characters.h"
#include "input/text/counting.h"
#include "input/text/documents.h"
#include "input/text/pairs.h"

#define DOCUMENTS_PER_TASK 16

typedef struct Documents {
    Runtime *runtime;
    Lexicon *lexicon;
    Corpus corpus;
    int64 fewest;
    Usage *usages; /* by feature */
    int64_t usages_room;
    int64 n_rare;
    _Atomic int64 n_in_phrases;
} Documents;

static void drop_all_phrases(void *argument, int64_t first, int64_t end, int worker)
{
    Documents *self = argument;

    for (int64_t j = first; j < end; j++)
        self->n_in_phrases +=
            drop_phrases(self->lexicon, &self->corpus.sequences[j], self->runtime->cancelled);
}

static int32 add_pair(Documents *self, Usage pair)
{
    const Word *words = self->lexicon->words;

    return lexicon_add_pair(self->lexicon, words[pair.words[0]].stem, words[pair.words[1]].stem);
}

static void add_any_pair(void *self, Usage pair)
{
    (void)add_pair(self, pair);
}

static void add_common_pair(void *argument, Usage pair)
{
    Documents *self = argument;

    if (pair.total < self->fewest) {
        self->n_rare++;
        return;
    }

    int32 feature = add_pair(self, pair);

    RESERVE(self->runtime, self->usages, self->usages_room, feature + 1);
    pair.total += self->usages[feature].total;
    self->usages[feature] = pair;
}

static void settle_words(Documents *self, PairHandler handler)
{
    if (word_lists_have_phrases(&self->lexicon->lists))
        self->runtime->parallel_for(self->runtime, self->corpus.count, DOCUMENTS_PER_TASK,
                                    drop_all_phrases, self);
    if (self->lexicon->has_pairs)
        find_pairs(self->runtime, self->lexicon, &self->corpus, handler, self);
}

Sample *documents_in_lexicon(Runtime *runtime, Lexicon *lexicon, Corpus corpus)
{
    settle_words(&(Documents){runtime, lexicon, corpus}, add_any_pair);

    Sample *samples = count_corpus(runtime, lexicon, &corpus, interner_count(lexicon->features));

    corpus_release(runtime, &corpus);
    return samples;
}

static DroppedWords add_up_words(Documents *self)
{
    const Lexicon *lexicon = self->lexicon;
    DroppedWords dropped = {self->corpus.n_numbers, self->corpus.n_too_long};

    RESERVE(self->runtime, self->usages, self->usages_room, interner_count(lexicon->features));
    for (int32 number = FIRST_WORD; number < lexicon->n_words; number++) {
        const Word *word = &lexicon->words[number];
        int64 total = self->corpus.totals[number];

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
static const char *display_of(const Documents *self, Arena *copies, int32 feature)
{
    const Lexicon *lexicon = self->lexicon;
    const int32 *words = self->usages[feature].words;

    if (lexicon->tokenizer.of_lexemes || words[0] == BREAK_WORD)
        return NULL;

    char spelling[2 * MAX_WORD_BYTES + 2];
    char *end = stpcpy(spelling, interner_key(lexicon->spellings, words[0]));

    if (words[1] != BREAK_WORD)
        end = stpcpy(stpcpy(end, " "), interner_key(lexicon->spellings, words[1]));
    if (strcmp(spelling, interner_key(lexicon->features, feature)) == 0)
        return NULL;
    return arena_copy_string(self->runtime, copies, spelling, end - spelling);
}

/* Returns each of the lexicon's features' place among the names, or NOT_FOUND. */
static int32 *name_features(Documents *self, CountedDocuments *result)
{
    Runtime *runtime = self->runtime;
    const Lexicon *lexicon = self->lexicon;
    int32 n_all = interner_count(lexicon->features), count = 0;
    int32 *places = ALLOCATE(runtime, int32, n_all);
    const char **names = ALLOCATE(runtime, const char *, n_all);
    Arena copies = {0}; /* lives as long as the runtime */

    for (int32 feature = 0; feature < n_all; feature++) {
        names[count] = interner_key(lexicon->features, feature);
        places[feature] = self->usages[feature].total >= self->fewest ||
                                  lexicon_always_keeps(lexicon, names[count])
                              ? count++
                              : NOT_FOUND;
        CHECK_FOR_INTERRUPTS();
    }

    SortedKeys sorted = keys_sort_spelled(runtime, names, count, InvalidOid);

    self->n_rare += n_all - count;
    result->n_features = count;
    result->names = sorted.names;
    result->displays = ALLOCATE(runtime, const char *, count);
    for (int32 feature = 0; feature < n_all; feature++) {
        if (places[feature] != NOT_FOUND) {
            places[feature] = sorted.positions[places[feature]];
            result->displays[places[feature]] = display_of(self, &copies, feature);
        }
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(runtime, sorted.positions);
    RELEASE(runtime, names);
    RELEASE(runtime, self->usages);
    return places;
}

CountedDocuments documents_with_features(Runtime *runtime, Lexicon *lexicon, Corpus corpus,
                                         int64 fewest)
{
    Documents self = {runtime, lexicon, corpus, fewest};
    CountedDocuments result = {.dropped = add_up_words(&self)};

    settle_words(&self, add_common_pair);

    int32 *places = name_features(&self, &result);

    for (int32 i = 0; i < lexicon->n_word_features; i++)
        lexicon->word_features[i] = places[lexicon->word_features[i]];
    for (int32 i = 0; i < interner_count(lexicon->pairs); i++)
        lexicon->pair_features[i] = places[lexicon->pair_features[i]];
    RELEASE(runtime, places);
    result.samples = count_corpus(runtime, lexicon, &corpus, result.n_features);
    result.dropped.listed += self.n_in_phrases;
    result.dropped.rare = self.n_rare;
    corpus_release(runtime, &corpus);
    lexicon_release(lexicon);
    return result;
}
