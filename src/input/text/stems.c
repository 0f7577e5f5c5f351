#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/text/ascii.h"
#include "input/text/characters.h"
#include "input/text/korean.h"
#include "input/text/stems.h"
#include "util/utf8.h"
#include <unicode/uchar.h>

/* NULL if nothing is left of it, or if the database could not show it. */
static const char *folded(Lexicon *lexicon, const char *lexeme)
{
    size_t length = 0;
    bool is_folded = true;

    for (; lexeme[length]; length++)
        is_folded &= !IS_HIGHBIT_SET(lexeme[length]) && (uint8)(lexeme[length] - 'A') >= 26;
    if (length > MAX_FOLD_BYTES)
        return NULL;
    if (!is_folded)
        lexeme = pstrdup(
            fold_case(&lexicon->tokenizer.splitter.normalizer, (Span){lexeme, (int32)length}));
    return *lexeme && (is_folded || try_from_utf8(lexeme)) ? lexeme : NULL;
}

static List *with_name(List *names, const char *name)
{
    ListCell *earlier;

    foreach (earlier, names)
        if (name && strcmp(lfirst(earlier), name) == 0)
            return names;
    return name ? lappend(names, unconstify(char *, name)) : names;
}

Stems stems_of_lexeme(Lexicon *lexicon, const char *lexeme)
{
    const char *name = folded(lexicon, lexeme);

    return (Stems){with_name(NIL, name),
                   name && strlen(name) <= (size_t)MAX_WORD_BYTES ? name : NULL};
}

static bool has_long_number(Span word)
{
    int n_digits = 0;

    for (int32 i = 0; i < word.length && n_digits < PRIVATE_DIGITS;) {
        UChar32 character;

        U8_NEXT_OR_FFFD((const uint8 *)word.bytes, i, word.length, character);
        n_digits = (character < 0x80 ? is_digit((char)character) : u_isdigit(character))
                       ? n_digits + 1
                       : 0;
    }
    return n_digits == PRIVATE_DIGITS;
}

static Span in_lower_case(Span word)
{
    char *lower = pnstrdup(word.bytes, word.length);

    for (char *each = lower; *each; each++)
        *each = lowered(*each);
    return (Span){lower, word.length};
}

/* Returns the feature that the word had on the server that fitted the model, if that was another.
 */
static const char *old_stem(const Lexicon *lexicon, Span word)
{
    int32 number = interner_count(lexicon->respelled) > 0
                       ? interner_find(lexicon->respelled, word.bytes, word.length)
                       : NOT_FOUND;

    return number == NOT_FOUND ? NULL : lexicon->old_stems[number];
}

static Stems stems_of_plain_word(Lexicon *lexicon, Span spelled)
{
    const Normalizer *normalizer = &lexicon->tokenizer.splitter.normalizer;
    Span word = normalizer->keeps_case ? in_lower_case(spelled) : spelled;
    WordKind kind = word_kind(word);
    bool is_private = normalizer->version > 2 && has_long_number(word);

    if (kind == WORD_TOO_LONG)
        return (Stems){.dropped = DROPPED_LONG_WORD};
    /* Folding would take the joiners out of an emoji. */
    if (kind == WORD_EMOJI)
        return (Stems){with_name(NIL, try_from_utf8(word.bytes) ? word.bytes : NULL)};
    if (kind != WORD_PLAIN || is_private) {
        Stems own = stems_of_lexeme(lexicon, try_from_utf8(word.bytes) ? word.bytes : "");

        own.dropped = kind == WORD_NUMBER || is_private ? DROPPED_NUMBER : 0;
        own.is_unknown = is_private;
        own.has_no_stem = true;
        return own;
    }

    Stemming stemming = stemmer_ask(lexicon->stemmer, word, spelled.bytes);

    if (old_stem(lexicon, word))
        stemming.lexemes = list_make1(unconstify(char *, old_stem(lexicon, word)));

    Stems stems = {.has_no_stem = stemming.lexemes == NIL,
                   .is_unknown = stemming.lexemes == NIL && !stemming.is_stop_word &&
                                 stemming.tongue < TONGUE_FOREIGN,
                   .tongue = stemming.tongue};
    ListCell *lexeme;

    foreach (lexeme, stemming.lexemes)
        stems.names = with_name(stems.names, folded(lexicon, lfirst(lexeme)));
    if ((stems.has_no_stem || lexicon->has_pieces) && try_from_utf8(word.bytes))
        stems.whole = folded(lexicon, stemming.filtered);
    if (stems.has_no_stem)
        stems.names = with_name(NIL, stems.whole);
    stems.dropped = stemming.is_stop_word || stems.is_unknown ? DROPPED_STOP_WORD : 0;
    return stems;
}

Stems stems_of_word(Lexicon *lexicon, Span spelled)
{
    const char *denied =
        lexicon->tokenizer.splitter.negations.words ? denied_word(spelled.bytes) : NULL;

    if (!denied)
        return stems_of_plain_word(lexicon, spelled);

    Stems stems = stems_of_plain_word(lexicon, (Span){denied, (int32)strlen(denied)});
    ListCell *name;

    if (old_stem(lexicon, spelled))
        return (Stems){list_make1(unconstify(char *, old_stem(lexicon, spelled)))};
    stems.is_denied = !stems.dropped;
    foreach (name, stems.names)
        lfirst(name) = stems.is_denied ? psprintf(DENIED "%s", (char *)lfirst(name)) : lfirst(name);
    return stems;
}

static void collect_words(void *list, const Span *words, int count)
{
    for (int i = 0; i < count; i++)
        *(List **)list = lappend(*(List **)list, pnstrdup(words[i].bytes, words[i].length));
}

/* A break is an empty word. */
static List *words_of_entry(Splitter *splitter, const char *entry)
{
    char *copy = pstrdup(entry);
    List *words = NIL;

    (void)splitter_split(splitter, copy, splitter_clean(splitter, copy, strlen(copy)),
                         collect_words, &words);
    return words;
}

static Stems stems_of_entry_word(Lexicon *lexicon, const char *word)
{
    CHECK_FOR_INTERRUPTS();
    return *word ? stems_of_word(lexicon, (Span){word, (int32)strlen(word)}) : (Stems){0};
}

static void list_words(Lexicon *lexicon, List *words, int flag)
{
    bool lists_only_stems = lexicon->tokenizer.splitter.normalizer.version == 1;
    ListCell *word, *name;

    foreach (word, words) {
        Stems stems = stems_of_entry_word(lexicon, lfirst(word));

        if (flag & LIST_SKIPS_STOP_WORDS && stems.dropped == DROPPED_STOP_WORD)
            continue;
        if (lists_only_stems && stems.dropped && stems.dropped != DROPPED_STOP_WORD)
            continue;
        if (lexicon->tokenizer.of_lexemes)
            (void)word_lists_add(&lexicon->lists, lfirst(word),
                                 flag == LIST_DROPS ? LIST_DROPS_LEXEME : flag);
        if (lists_only_stems && stems.has_no_stem)
            continue;
        foreach (name, stems.names)
            (void)word_lists_add(&lexicon->lists, lfirst(name), flag);
    }
}

/* A tsvector may have the words of a phrase as they are spelled, or stems with gaps between. */
typedef enum PhraseForm { AS_STEMS, AS_SPELLED, WITH_GAPS } PhraseForm;

static void list_phrase(Lexicon *lexicon, List *words, PhraseForm form)
{
    int32 phrase[LONGEST_PHRASE], count = 0;
    ListCell *word;

    foreach (word, words) {
        Stems stems = stems_of_entry_word(lexicon, lfirst(word));
        const char *stem =
            form == AS_SPELLED || !stems.names ? lfirst(word) : linitial(stems.names);
        bool is_gap = form == WITH_GAPS && stems.has_no_stem && stems.dropped == DROPPED_STOP_WORD;

        if (form == AS_STEMS || *stem)
            phrase[count++] = word_lists_add(&lexicon->lists, is_gap ? GAP_STEM : stem, 0);
        if (count == LONGEST_PHRASE || !lnext(words, word)) {
            if (count > 1)
                word_lists_add_phrase(&lexicon->lists, phrase, count);
            count = 0;
        }
    }
}

void read_word_lists(Lexicon *lexicon, const TextRules *rules)
{
    Splitter *splitter = &lexicon->tokenizer.splitter;
    MemoryContext caller = MemoryContextSwitchTo(lexicon->word_memory);

    splitter->keeps_numbers = true;
    splitter->marks_breaks = rules->reader > 1;
    for (int32 i = 0; i < rules->stop_words.count; i++) {
        List *words = words_of_entry(splitter, rules->stop_words.items[i]);

        if (rules->reader == 1 || list_length(words) == 1) {
            list_words(lexicon, words, LIST_DROPS);
        } else if (lexicon->tokenizer.of_lexemes) {
            list_phrase(lexicon, words, AS_SPELLED);
            list_phrase(lexicon, words, WITH_GAPS);
        } else {
            list_phrase(lexicon, words, AS_STEMS);
        }
        MemoryContextReset(lexicon->word_memory);
    }
    for (int32 i = 0; i < rules->keep_words.count; i++) {
        list_words(lexicon, words_of_entry(splitter, rules->keep_words.items[i]), LIST_KEEPS);
        MemoryContextReset(lexicon->word_memory);
    }
    for (int32 i = 0; i < rules->seed_phrases.count; i++) {
        List *words = words_of_entry(splitter, rules->seed_phrases.items[i]);

        list_words(lexicon, words,
                   list_length(words) > 1 ? LIST_KEEPS | LIST_SKIPS_STOP_WORDS : LIST_KEEPS);
        MemoryContextReset(lexicon->word_memory);
    }
    splitter->n_too_long = 0;
    MemoryContextSwitchTo(caller);
}
