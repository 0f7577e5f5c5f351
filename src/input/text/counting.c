#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "input/text/counting.h"
#include "input/text/pairs.h"

#define WORDS_PER_TASK 4096
#define SHORT_DOCUMENT 96
#define SHORT_UNIT 16

typedef int32 Four __attribute__((vector_size(4 * sizeof(int32))));

/* Pieces make up for having few words. Those of further words would cost much, and tell no more. */
#define WORDS_WITH_PIECES 100

/* A round ends early if the arena's chunk is used up, so its length bounds the tasks that idle. */
#define WORDS_PER_ROUND (1 << 20)

static void reserve_counter(Runtime *runtime, Counter *counter, int32 n_features)
{
    RESERVE(runtime, counter->counts, counter->counts_room, n_features);
    RESERVE(runtime, counter->marks, counter->marks_room, n_features / 64 + 1);
    RESERVE(runtime, counter->groups, counter->groups_room, n_features / 64 / 64 + 1);
}

/* Returns whether the feature is new to the document. */
static inline bool count_feature(Counter counter, int32 feature)
{
    if (feature == NOT_FOUND)
        return false;
    counter.marks[feature / 64U] |= UINT64CONST(1) << feature % 64U;
    counter.groups[feature / 64U / 64] |= UINT64CONST(1) << feature / 64U % 64;
    return counter.counts[feature]++ == 0;
}

/* Each of these finds the features of some pairs that end before a place, and returns how many. */
static int32 find_own_pairs(const Lexicon *lexicon, Neighbors *neighbors, int32 end,
                            int32 *features)
{
    int32 stems[WORDS_AT_ONCE][2], count = 0;
    Span keys[WORDS_AT_ONCE];

    for (; next_neighbors(lexicon, neighbors, end); count++) {
        stems[count][0] = lexicon->words[neighbors->first].stem;
        stems[count][1] = lexicon->words[neighbors->second].stem;
        keys[count] = (Span){(const char *)stems[count], sizeof(stems[count])};
    }
    if (count > 0)
        interner_find_all(lexicon->pairs, keys, count, features);
    for (int32 i = 0; i < count; i++)
        features[i] = features[i] == NOT_FOUND ? NOT_FOUND : lexicon->pair_features[features[i]];
    return count;
}

static int32 find_known_pairs(const Lexicon *lexicon, Neighbors *neighbors, int32 end,
                              int32 *features)
{
    char text[4 * LONGEST_PAIR], *next = text;
    const char *names[WORDS_AT_ONCE];
    int32 count = 0;

    while (next + LONGEST_PAIR <= text + sizeof(text) && next_neighbors(lexicon, neighbors, end)) {
        int32 length = lexicon_name_pair(lexicon, lexicon->words[neighbors->first].stem,
                                         lexicon->words[neighbors->second].stem, next);

        names[count] = next;
        count += length > 0;
        next += length + 1;
    }
    name_index_find_all(lexicon->known, names, count, features);
    return count;
}

static int32 count_pairs(const Lexicon *lexicon, Counter counter, Neighbors *neighbors, int32 end)
{
    int32 features[WORDS_AT_ONCE], n_distinct = 0;
    int32 count =
        (lexicon->known ? find_known_pairs : find_own_pairs)(lexicon, neighbors, end, features);

    for (int32 i = 0; i < count; i++)
        n_distinct += count_feature(counter, features[i]);
    return n_distinct;
}

/* Each step of the way is fetched for all words at once, so that they wait for memory together. */
static int32 count_words(const Lexicon *lexicon, Counter counter, const int32 *numbers, int count,
                         int64 *n_unknown, int64 *with_pieces)
{
    int32 starts[WORDS_AT_ONCE], lengths[WORDS_AT_ONCE], n_distinct = 0;

    for (int i = 0; i < count; i++)
        __builtin_prefetch(&lexicon->words[numbers[i]]);
    for (int i = 0; i < count; i++) {
        starts[i] = lexicon->words[numbers[i]].first_feature;
        lengths[i] = *with_pieces > 0 ? lexicon->words[numbers[i]].n_features
                                      : lexicon->words[numbers[i]].n_stems;
        *with_pieces -= lengths[i] > 0;
        __builtin_prefetch(&lexicon->word_features[starts[i]]);
    }
    for (int i = 0; i < count; i++)
        if (lengths[i] > 0)
            __builtin_prefetch(&counter.counts[Max(0, lexicon->word_features[starts[i]])]);
    for (int i = 0; i < count; i++) {
        int32 stems_end = starts[i] + lexicon->words[numbers[i]].n_stems;

        for (int32 f = starts[i]; f < starts[i] + lengths[i]; f++) {
            n_distinct += count_feature(counter, lexicon->word_features[f]);
            *n_unknown += (lexicon->word_features[f] == NOT_FOUND) & (f < stems_end);
        }
    }
    return n_distinct;
}

/* Lists the features of words that have one each, and returns how many; or −1 if any has several.
 */
static int32 list_sole_features(const Lexicon *lexicon, const int32 *numbers, int count,
                                int32 *features, int64 *n_unknown)
{
    int32 n_listed = 0, n_not_found = 0, lowest = 0;

    if (lexicon->has_pieces)
        return -1;
    for (int i = 0; i < count; i++) {
        prefetch_stream(numbers + i);
        features[i] = lexicon->sole_features[numbers[i]];
    }
    for (int i = 0; i < count; i++) {
        int32 feature = features[n_listed] = features[i];

        n_listed += feature >= 0;
        n_not_found += feature == NOT_FOUND;
        lowest = Min(lowest, feature);
    }
    if (lowest == SEVERAL_FEATURES)
        return -1;
    *n_unknown += n_not_found;
    return n_listed;
}

/*
 * Counts a short document of plain words without a table, and returns false for any other. A
 * feature's place is the number of lower ones, which vector code finds with no branch.
 */
static bool count_short(const Lexicon *lexicon, Sequence sequence, Entry *entries, Sample *counted)
{
    int32 features[SHORT_DOCUMENT + SHORT_UNIT], sorted[SHORT_DOCUMENT] = {0},
                                                 counts[SHORT_DOCUMENT] = {0}, n_distinct = 0;
    int64 n_unknown = 0;
    int32 count =
        sequence.count > SHORT_DOCUMENT || lexicon->has_pairs
            ? -1
            : list_sole_features(lexicon, sequence.words, sequence.count, features, &n_unknown);

    if (count < 0)
        return false;
    for (int32 i = count; i < count + SHORT_UNIT; i++)
        features[i] = PG_INT32_MAX;
    for (int32 i = 0; i < count; i += SHORT_UNIT) {
        Four own[SHORT_UNIT / 4], places[SHORT_UNIT / 4] = {0};

        memcpy(own, features + i, sizeof(own));
        for (int32 other = 0; other < count; other++)
            for (int v = 0; v < SHORT_UNIT / 4; v++)
                places[v] -= features[other] < own[v];
        for (int lane = 0; lane < Min(SHORT_UNIT, count - i); lane++) {
            sorted[places[lane / 4][lane % 4]] = features[i + lane];
            counts[places[lane / 4][lane % 4]]++;
        }
    }
    for (int32 place = 0; place < count; place++) {
        entries[n_distinct] = (Entry){sorted[place], counts[place]};
        n_distinct += counts[place] > 0;
    }
    *counted = (Sample){.count = n_distinct, .unknown = (float)n_unknown};
    return true;
}

/* Returns a sample that still lacks its entries. */
static Sample count_features(const Runtime *runtime, const Lexicon *lexicon, Counter counter,
                             Sequence sequence)
{
    Neighbors neighbors = {sequence.words};
    int32 n_distinct = 0;
    int64 n_unknown = 0, with_pieces = lexicon->tokenizer.splitter.normalizer.version > 2
                                           ? WORDS_WITH_PIECES
                                           : sequence.count;

    for (int32 first = 0; first < sequence.count && !runtime->cancelled(); first += WORDS_AT_ONCE) {
        int count = Min(WORDS_AT_ONCE, sequence.count - first);

        int32 features[WORDS_AT_ONCE],
            n_listed =
                list_sole_features(lexicon, sequence.words + first, count, features, &n_unknown);

        for (int32 i = 0; i < n_listed; i++)
            n_distinct += count_feature(counter, features[i]);
        if (n_listed < 0)
            n_distinct += count_words(lexicon, counter, sequence.words + first, count, &n_unknown,
                                      &with_pieces);
        while (lexicon->has_pairs && neighbors.next < first + count)
            n_distinct += count_pairs(lexicon, counter, &neighbors, first + count);
    }
    return (Sample){.count = n_distinct, .unknown = (float)n_unknown};
}

/* The marks give the features in order, which spares a sort. The entries may be NULL. */
static Sample empty_counter(Counter counter, Sample counted, Entry *entries)
{
    for (int32 group = 0, count = 0; count < counted.count; counter.groups[group++] = 0) {
        for (uint64 places = counter.groups[group]; places; places &= places - 1) {
            int32 place = 64 * group + pg_rightmost_one_pos64(places);

            for (uint64 marks = counter.marks[place]; marks; marks &= marks - 1, count++) {
                int32 feature = 64 * place + pg_rightmost_one_pos64(marks);

                if (entries)
                    entries[count] = (Entry){feature, counter.counts[feature]};
                counter.counts[feature] = 0;
            }
            counter.marks[place] = 0;
        }
    }
    counted.entries = entries;
    return counted;
}

Sample count_document(Runtime *runtime, Lexicon *lexicon, Counter *counter, Sequence sequence)
{
    lexicon_define_words(lexicon);
    (void)drop_by_context(lexicon, &sequence, runtime->cancelled);
    runtime->poll(runtime);
    for (Neighbors each = {sequence.words};
         lexicon->has_pairs && next_neighbors(lexicon, &each, sequence.count);) {
        (void)lexicon_add_pair(lexicon, lexicon->words[each.first].stem,
                               lexicon->words[each.second].stem);
        CHECK_FOR_INTERRUPTS();
    }
    reserve_counter(&lexicon->job->runtime, counter, interner_count(lexicon->features));

    Sample counted = count_features(runtime, lexicon, *counter, sequence);

    runtime->poll(runtime);
    return empty_counter(*counter, counted, ALLOCATE(runtime, Entry, counted.count));
}

typedef struct Counting {
    const Runtime *runtime;
    const Lexicon *lexicon;
    const Sequence *sequences; /* these two start with the round's first */
    Sample *samples;
    Counter counters[MAX_THREADS];
    Arena entries;
    atomic_bool is_full;
} Counting;

/* A document that finds no room gets its count but no entries, and waits for the next round. */
static void count_documents(void *argument, int64_t first, int64_t end, int worker)
{
    Counting *self = argument;
    Counter counter = self->counters[worker];

    for (int64_t j = first; j < end && !self->is_full; j++) {
        if (self->samples[j].entries)
            continue;

        Entry entries[SHORT_DOCUMENT];
        Sample counted;

        if (count_short(self->lexicon, self->sequences[j], entries, &counted)) {
            counted.entries = arena_claim(&self->entries, sizeof(Entry) * counted.count);
            if (counted.entries)
                memcpy(counted.entries, entries, sizeof(Entry) * counted.count);
        } else {
            counted = count_features(self->runtime, self->lexicon, counter, self->sequences[j]);
            counted = empty_counter(counter, counted,
                                    arena_claim(&self->entries, sizeof(Entry) * counted.count));
        }
        self->samples[j] = counted;
        if (!self->samples[j].entries)
            self->is_full = true;
    }
}

Sample *count_corpus(Runtime *runtime, const Lexicon *lexicon, const Corpus *corpus,
                     int32 n_features)
{
    Sample *samples = ALLOCATE(runtime, Sample, corpus->count);
    Counting self = {runtime, lexicon};

    for (int worker = 0; worker < runtime->workers; worker++)
        reserve_counter(runtime, &self.counters[worker], n_features);
    for (int32 first = 0; first < corpus->count;) {
        int64 n_words = 0, count = 0, largest = 0;

        for (; first + count < corpus->count && n_words < WORDS_PER_ROUND; count++) {
            n_words += corpus->sequences[first + count].count + 1;
            if (!samples[first + count].entries)
                largest = Max(largest, samples[first + count].count);
        }
        arena_reserve(runtime, &self.entries, sizeof(Entry) * largest);
        self.sequences = corpus->sequences + first;
        self.samples = samples + first;
        self.is_full = false;
        runtime->parallel_for(runtime, count, divide_up(count * WORDS_PER_TASK, n_words),
                              count_documents, &self);
        while (first < corpus->count && samples[first].entries)
            first++;
    }
    for (int worker = 0; worker < runtime->workers; worker++) {
        RELEASE(runtime, self.counters[worker].counts);
        RELEASE(runtime, self.counters[worker].marks);
        RELEASE(runtime, self.counters[worker].groups);
    }
    return samples;
}
