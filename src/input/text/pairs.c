/*
 * Most pairs come only once, and a hash table of them all would not stay in the cache. So they are
 * put in order of their first words, and each word's followers are counted in a plain array.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "input/text/pairs.h"

static bool is_spelled_before(const Lexicon *lexicon, const int32 *a, const int32 *b)
{
    int place = a[0] == b[0];

    return strcmp(interner_key(lexicon->spellings, a[place]),
                  interner_key(lexicon->spellings, b[place])) < 0;
}

void usage_add(const Lexicon *lexicon, Usage *usage, Usage spelling)
{
    spelling.total = usage->total += spelling.count;
    if (spelling.count > usage->count || (spelling.count == usage->count &&
                                          is_spelled_before(lexicon, spelling.words, usage->words)))
        *usage = spelling;
}

typedef struct Followers {
    int64 *starts, *ends; /* by word */
    int32 *words;
} Followers;

static Followers list_followers(Runtime *runtime, const Lexicon *lexicon, const Corpus *corpus)
{
    Followers followers = {ALLOCATE(runtime, int64, lexicon->n_words),
                           ALLOCATE(runtime, int64, lexicon->n_words)};
    int64 room = 0;

    for (int32 word = 0; word < lexicon->n_words; word++) {
        followers.starts[word] = followers.ends[word] = room;
        room += lexicon->words[word].n_stems > 0 ? corpus->totals[word] : 0;
    }
    followers.words = ALLOCATE(runtime, int32, room);
    for (int32 j = 0; j < corpus->count; j++) {
        for (Neighbors each = {corpus->sequences[j].words};
             next_neighbors(lexicon, &each, corpus->sequences[j].count);) {
            followers.words[followers.ends[each.first]++] = each.second;
            CHECK_FOR_INTERRUPTS();
        }
    }
    return followers;
}

/* The pairs that start with one stem. */
typedef struct Pairs {
    int64 *times;  /* by second word */
    Usage *usages; /* by second stem */
    int32 *stems;  /* that have a usage */
    int32 n_stems;
} Pairs;

static void add_followers(const Lexicon *lexicon, const Followers *followers, int32 word,
                          Pairs *pairs)
{
    int32 *first = followers->words + followers->starts[word], *distinct_end = first;

    for (const int32 *each = first; each < followers->words + followers->ends[word]; each++) {
        int32 follower = *distinct_end = *each;

        __builtin_prefetch(&lexicon->words[follower]);

        distinct_end += pairs->times[follower]++ == 0;
        CHECK_FOR_INTERRUPTS();
    }
    for (const int32 *each = first; each < distinct_end; each++)
        __builtin_prefetch(&pairs->usages[lexicon->words[*each].stem]);
    for (const int32 *each = first; each < distinct_end; each++) {
        int32 stem = pairs->stems[pairs->n_stems] = lexicon->words[*each].stem;

        pairs->n_stems += pairs->usages[stem].total == 0;
        usage_add(lexicon, &pairs->usages[stem],
                  (Usage){.count = pairs->times[*each], .words = {word, *each}});
        pairs->times[*each] = 0;
    }
}

void find_pairs(Runtime *runtime, const Lexicon *lexicon, const Corpus *corpus, PairHandler handler,
                void *argument)
{
    int32 n_features = interner_count(lexicon->features);
    Followers followers = list_followers(runtime, lexicon, corpus);
    Pairs pairs = {ALLOCATE(runtime, int64, lexicon->n_words), ALLOCATE(runtime, Usage, n_features),
                   ALLOCATE(runtime, int32, n_features + 1)};
    /* Each stem's words form a list, which ends in BREAK_WORD. */
    int32 *last_words = ALLOCATE(runtime, int32, n_features);
    int32 *earlier_words = ALLOCATE(runtime, int32, lexicon->n_words);

    for (int32 word = FIRST_WORD; word < lexicon->n_words; word++) {
        if (followers.ends[word] > followers.starts[word]) {
            earlier_words[word] = last_words[lexicon->words[word].stem];
            last_words[lexicon->words[word].stem] = word;
        }
    }
    for (int32 stem = 0; stem < n_features; stem++) {
        for (int32 word = last_words[stem]; word != BREAK_WORD; word = earlier_words[word])
            add_followers(lexicon, &followers, word, &pairs);
        for (; pairs.n_stems > 0; pairs.n_stems--) {
            Usage *usage = &pairs.usages[pairs.stems[pairs.n_stems - 1]];

            handler(argument, *usage);
            *usage = (Usage){0};
            CHECK_FOR_INTERRUPTS();
        }
    }

    void *blocks[] = {followers.starts, followers.ends, followers.words, pairs.times,
                      pairs.usages,     pairs.stems,    last_words,      earlier_words};

    for (size_t i = 0; i < lengthof(blocks); i++)
        RELEASE(runtime, blocks[i]);
}
