#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/text/characters.h"
#include "input/text/korean.h"
#include "input/text/stems.h"
#include "util/arena.h"
#include "util/utf8.h"

#define PIECE_CHARACTERS 4
#define PIECES_AT_ONCE 32

/* The features of one word are fetched from memory while the next ones are stemmed. */
#define WORDS_PER_GROUP 8

static void add_feature(Lexicon *lexicon, Word *word, int32 feature)
{
    RESERVE(&lexicon->job->runtime, lexicon->word_features, lexicon->room.word_features,
            lexicon->n_word_features + 1);
    lexicon->word_features[lexicon->n_word_features++] = feature;
    word->n_features++;
}

static void add_stem(Lexicon *lexicon, Word *word, const char *name)
{
    int32 feature = lexicon->known ? name_index_find(lexicon->known, name)
                                   : interner_add_string(lexicon->features, name);

    if (word->n_stems++ == 0)
        word->stem = !lexicon->known      ? feature
                     : lexicon->has_pairs ? interner_add_string(lexicon->features, name)
                                          : 0;
    add_feature(lexicon, word, feature);
}

/* Adds each run of so many characters, or the whole text if that is shorter. */
static void add_runs(Lexicon *lexicon, Word *word, const char *text, int characters)
{
    char pieces[PIECES_AT_ONCE][PIECE_CHARACTERS * U8_MAX_LENGTH + sizeof("[]")];
    const char *names[PIECES_AT_ONCE];
    int32 length = (int32)strlen(text), features[PIECES_AT_ONCE];

    for (int32 start = 0, end = 0; end < length;) {
        int count = 0;

        for (; count < PIECES_AT_ONCE && end < length; count++) {
            end = start;
            U8_FWD_N((const uint8 *)text, end, length, characters);
            names[count] = pieces[count];
            pieces[count][0] = '[';
            memcpy(mempcpy(pieces[count] + 1, text + start, end - start), "]", sizeof("]"));
            if (!lexicon->known)
                interner_prefetch(lexicon->features, names[count], end - start + 2);
            U8_FWD_1((const uint8 *)text, start, length);
        }
        if (lexicon->known)
            name_index_find_all(lexicon->known, names, count, features);
        for (int i = 0; i < count; i++)
            add_feature(lexicon, word,
                        lexicon->known ? features[i]
                                       : interner_add_string(lexicon->features, names[i]));
    }
}

/* A Chinese, Japanese or Korean character says about as much as several letters. Only Korean has
 * spaces. */
static void add_pieces(Lexicon *lexicon, Word *word, const char *whole)
{
    char *spaced = palloc(strlen(whole) + sizeof("  "));
    int32 after_first = 0;
    UChar32 first;

    (void)stpcpy(stpcpy(stpcpy(spaced, " "), whole), " ");
    U8_NEXT((const uint8 *)whole, after_first, -1, first);
    if (is_chinese_or_japanese(first)) {
        add_runs(lexicon, word, whole, 1);
        if (whole[after_first])
            add_runs(lexicon, word, whole, 2);
    } else if (lexicon->tokenizer.splitter.normalizer.version > 2 && is_korean(whole)) {
        add_runs(lexicon, word, whole, 1);
        add_runs(lexicon, word, spaced, 2);
        add_runs(lexicon, word, spaced, 3);
    } else {
        add_runs(lexicon, word, spaced, PIECE_CHARACTERS);
    }
}

/* A word whose stems have been found, but not yet their features. */
typedef struct NewWord {
    const char *utf8;
    Stems stems;
} NewWord;

static NewWord stem_word(Lexicon *lexicon, int32 number)
{
    Span spelling = {interner_key(lexicon->spellings, number),
                     interner_key_length(lexicon->spellings, number)};
    bool is_lexeme = lexicon->tokenizer.of_lexemes;
    const char *utf8 = is_lexeme ? text_to_utf8(spelling.bytes, &spelling.length) : spelling.bytes;
    Stems stems = is_lexeme ? stems_of_lexeme(lexicon, utf8) : stems_of_word(lexicon, spelling);

    if (stems.names && lexicon->known)
        name_index_prefetch(lexicon->known, linitial(stems.names));
    else if (stems.names)
        interner_prefetch(lexicon->features, linitial(stems.names),
                          (int32)strlen(linitial(stems.names)));
    return (NewWord){utf8, stems};
}

static Word define_word(Lexicon *lexicon, const char *utf8, Stems stems)
{
    const WordLists *lists = &lexicon->lists;
    bool is_lexeme = lexicon->tokenizer.of_lexemes;
    bool is_wanted = !stems.dropped || (lexicon->keeps_stop_words && !stems.is_unknown);
    bool is_listed = is_lexeme && word_lists_flags(lists, utf8) & LIST_DROPS_LEXEME;
    Word word = {.stem = stems.dropped ? stems.dropped : DROPPED_STOP_WORD,
                 .first_feature = lexicon->n_word_features,
                 .listed = NOT_FOUND,
                 .tongue = stems.tongue};
    ListCell *name;

    foreach (name, stems.names) {
        int flags = word_lists_flags(lists, lfirst(name));

        /* What drops a word drops its denial too. */
        if (stems.is_denied)
            flags |= word_lists_flags(lists, (char *)lfirst(name) + strlen(DENIED)) & LIST_DROPS;

        if (flags & LIST_KEEPS && word.tongue >= TONGUE_FOREIGN)
            word.tongue = TONGUE_NONE;
        if (flags & LIST_KEEPS || (is_wanted && !is_listed && !(flags & LIST_DROPS)))
            add_stem(lexicon, &word, lfirst(name));
        else if (is_wanted && word.n_stems == 0)
            word.stem = DROPPED_LISTED;
    }
    if (word_lists_have_phrases(lists))
        word.listed =
            interner_find_string(lists->stems, stems.names ? linitial(stems.names) : utf8);
    /* A stop word is short and common, so its pieces would add nothing to it. */
    if (lexicon->has_pieces && word.n_stems > 0 && stems.whole &&
        (stems.dropped != DROPPED_STOP_WORD || lexicon->tokenizer.splitter.normalizer.version < 3))
        add_pieces(lexicon, &word, stems.whole);
    return word;
}

static void set_word(Lexicon *lexicon, int32 number, Word word)
{
    RESERVE(&lexicon->job->runtime, lexicon->words, lexicon->room.words, number + 1);
    RESERVE(&lexicon->job->runtime, lexicon->sole_features, lexicon->room.sole_features,
            number + 1);
    lexicon->words[number] = word;
    lexicon->sole_features[number] = word.n_features == 0 ? NO_FEATURE
                                     : word.n_features > 1
                                         ? SEVERAL_FEATURES
                                         : lexicon->word_features[word.first_feature];
}

void lexicon_define_words(Lexicon *lexicon)
{
    int32 count = interner_count(lexicon->spellings);
    MemoryContext caller = MemoryContextSwitchTo(lexicon->word_memory);

    while (lexicon->n_words < count) {
        NewWord group[WORDS_PER_GROUP];
        int size = Min(WORDS_PER_GROUP, count - lexicon->n_words);

        for (int i = 0; i < size; i++)
            group[i] = stem_word(lexicon, lexicon->n_words + i);
        for (int i = 0; i < size; i++)
            set_word(lexicon, lexicon->n_words + i,
                     define_word(lexicon, group[i].utf8, group[i].stems));
        lexicon->n_words += size;
        MemoryContextReset(lexicon->word_memory);
        CHECK_FOR_INTERRUPTS();
    }
    MemoryContextSwitchTo(caller);
}

void lexicon_renumber(Lexicon *lexicon, const int32 *places)
{
    for (int32 i = 0; i < lexicon->n_word_features; i++)
        lexicon->word_features[i] = places[lexicon->word_features[i]];
    for (int32 *each = lexicon->sole_features; each < lexicon->sole_features + lexicon->n_words;
         each++)
        *each = *each >= 0 ? places[*each] : *each;
}

static void define_mark(Lexicon *lexicon, Span spelling, const char *stem)
{
    set_word(lexicon, interner_add(lexicon->spellings, spelling.bytes, spelling.length),
             (Word){DROPPED_STOP_WORD, .listed = interner_find_string(lexicon->lists.stems, stem)});
    lexicon->n_words++;
}

static const char *joined(Runtime *runtime, Strings words)
{
    size_t room = 1;

    for (int32 i = 0; i < words.count; i++)
        room += strlen(words.items[i]) + 1;

    char *all = ALLOCATE(runtime, char, room), *end = all;

    for (int32 i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, words.items[i]), " ");
    return all;
}

MarkupRules markup_rules(Runtime *runtime, const TextRules *rules)
{
    return (MarkupRules){rules->keep_addresses, rules->reader > 2 && rules->keep_stop_words,
                         joined(runtime, rules->keep_words)};
}

static void refuse_icu(const char *error)
{
    ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR), errmsg("ICU could not split text: %s", error));
}

static void end_lexicon(void *lexicon)
{
    finish_background();
    normalizer_close(&((Lexicon *)lexicon)->tokenizer.splitter.normalizer);
}

Lexicon *lexicon_create(Job *job, const TextRules *rules, bool of_lexemes)
{
    Runtime *runtime = &job->runtime;
    Lexicon *lexicon = ALLOCATE(runtime, Lexicon, 1);
    Tokenizer *tokenizer = &lexicon->tokenizer;

    *lexicon = (Lexicon){
        .job = job,
        .has_pairs = rules->ngrams == 2,
        .has_pieces = rules->pieces,
        .keeps_stop_words = rules->keep_stop_words,
        .tokenizer = {of_lexemes, .splitter.normalizer = {runtime, refuse_icu, rules->reader}},
        .has_languages = rules->other_languages.count > 0 && !rules->keep_stop_words && !of_lexemes,
        .lists = word_lists_create(runtime),
        .respelled = interner_create(runtime, rules->respelled.count),
        .old_stems = copy_strings(runtime, rules->old_stems.items, rules->old_stems.count),
        .word_memory =
            AllocSetContextCreate(job->heap.context, "nnmf word", ALLOCSET_DEFAULT_SIZES),
        .spellings = interner_create(runtime, 0),
        .features = interner_create(runtime, 0),
        .pairs = interner_create(runtime, 0),
    };
    job_on_end(job, end_lexicon, lexicon);
    /* Counting takes addresses in it even if no word has a feature. */
    RESERVE(runtime, lexicon->word_features, lexicon->room.word_features, 1);
    if (!of_lexemes || rules->stop_words.count > 0 || keeps_words(rules)) {
        lexicon->stemmer = stemmer_create(job, rules);
        tokenizer->splitter.normalizer.turkish = stemmer_is_turkish(lexicon->stemmer);
        tokenizer->splitter.normalizer.keeps_case = stemmer_minds_case(lexicon->stemmer);
    }
    for (int32 i = 0; i < rules->respelled.count; i++)
        lexicon->old_stems[interner_add_string(lexicon->respelled, rules->respelled.items[i])] =
            lexicon->old_stems[i];
    tokenizer->splitter.markup = markup_rules(runtime, rules);
    if (rules->marks_negations && !of_lexemes)
        tokenizer->splitter.negations = negations_of(rules->language);
    read_word_lists(lexicon, rules);
    tokenizer->splitter.boilerplate =
        line_filter_create(runtime, (const int64_t *)rules->dropped.items, rules->dropped.count);

    bool has_phrases = word_lists_have_phrases(&lexicon->lists);

    tokenizer->order.by_position = lexicon->has_pairs || has_phrases;
    tokenizer->order.marks_gaps = has_phrases;
    tokenizer->splitter.marks_breaks = tokenizer->order.by_position && rules->reader > 1;
    tokenizer->splitter.keeps_numbers = rules->keep_stop_words || keeps_words(rules) || has_phrases;
    define_mark(lexicon, (Span){"", 0}, BREAK_STEM);
    define_mark(lexicon, gap_spelling, GAP_STEM);
    return lexicon;
}

int32 lexicon_name_pair(const Lexicon *lexicon, int32 first, int32 second, char *name)
{
    const Interner *features = lexicon->features;
    int32 head = interner_key_length(features, first), tail = interner_key_length(features, second);

    if (head + 1 + tail >= LONGEST_PAIR)
        return 0;
    memcpy(name, interner_key(features, first), head);
    name[head] = ' ';
    memcpy(name + head + 1, interner_key(features, second), tail + 1);
    return head + 1 + tail;
}

int32 lexicon_add_pair(Lexicon *lexicon, int32 first, int32 second)
{
    int32 count = interner_count(lexicon->pairs);
    int32 pair =
        interner_add(lexicon->pairs, (const char *)(int32[]){first, second}, sizeof(int32[2]));

    if (pair == count) {
        char name[LONGEST_PAIR];
        int32 length = lexicon_name_pair(lexicon, first, second, name);

        RESERVE(&lexicon->job->runtime, lexicon->pair_features, lexicon->room.pair_features,
                count + 1);
        lexicon->pair_features[pair] =
            length > 0 ? interner_add(lexicon->features, name, length) : NOT_FOUND;
    }
    return lexicon->pair_features[pair];
}

bool lexicon_always_keeps(const Lexicon *lexicon, const char *feature)
{
    return word_lists_flags(&lexicon->lists, feature) & LIST_KEEPS;
}

void lexicon_release(Lexicon *lexicon)
{
    Runtime *runtime = &lexicon->job->runtime;

    interner_release(lexicon->spellings);
    interner_release(lexicon->features);
    interner_release(lexicon->pairs);
    RELEASE(runtime, lexicon->words);
    RELEASE(runtime, lexicon->sole_features);
    RELEASE(runtime, lexicon->word_features);
    RELEASE(runtime, lexicon->pair_features);
}
