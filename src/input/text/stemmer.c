#include "postgres.h"

#include <unicode/uchar.h>

#include "catalog/pg_ts_template.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "tsearch/ts_cache.h"
#include "tsearch/ts_public.h"
#include "utils/fmgroids.h"

#include "input/text/configuration.h"
#include "input/text/fillers.h"
#include "input/text/korean.h"
#include "input/text/languages.h"
#include "input/text/stemmer.h"
#include "util/utf8.h"

/* A dictionary of the catalog, or one that was made from its definition. */
typedef struct Dictionary {
    WordType word_type;
    Oid oid;
    FmgrInfo *lexize;
    Datum data;
} Dictionary;

struct Stemmer {
    int version;
    bool is_turkish, minds_case;
    int32 count;
    Dictionary *dictionaries;
    Interner *fillers;
    Interner *english, *foreign; /* function words; NULL unless the table has several languages */
};

static void refuse_language(const TextRules *rules, const char *reason)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("option \"language\": text search configuration %s %s",
                   from_utf8(rules->language), reason),
            errhint("nnmf splits text itself and looks up single words. To use this configuration, "
                    "give a source of to_tsvector() values."));
}

/* An error here would cost a restore the rows of any table that has a generated column on it. */
static void warn_of_lost_template(const DictionaryDefinition *definition)
{
    ereport(WARNING,
            errmsg("text is read without the dictionary %s, whose template %s does not exist",
                   from_utf8(definition->name), from_utf8(definition->template_name)),
            errhint("Create the model's text search configuration again, or fit a new model."));
}

static Dictionary make_dictionary(Job *job, const DictionaryDefinition *definition,
                                  const FormData_pg_ts_template *template)
{
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);
    Dictionary made = {.lexize = palloc(sizeof(FmgrInfo))};

    fmgr_info(template->tmpllexize, made.lexize);
    if (OidIsValid(template->tmplinit))
        made.data = OidFunctionCall1(template->tmplinit, PointerGetDatum(deserialize_deflist(
                                                             utf8_to_text(definition->options))));
    MemoryContextSwitchTo(caller);
    return made;
}

static Dictionary open_dictionary(Job *job, const TextRules *rules, const Stemmer *stemmer,
                                  const Configuration *configuration, int32 number)
{
    const DictionaryDefinition *definition = &configuration->definitions[number];
    const FormData_pg_ts_template *template = find_template(definition->template_name);

    if (template && template->tmpllexize == F_THESAURUS_LEXIZE)
        refuse_language(rules, "uses a thesaurus");
    if (OidIsValid(configuration->dictionaries[number]))
        return (Dictionary){.oid = configuration->dictionaries[number]};
    for (int32 earlier = 0; earlier < number; earlier++)
        if (strcmp(configuration->definitions[earlier].name, definition->name) == 0)
            return stemmer->dictionaries[earlier];
    if (!template)
        warn_of_lost_template(definition);
    return template ? make_dictionary(job, definition, template) : (Dictionary){0};
}

static bool is_case_sensitive(const DictionaryDefinition *definition)
{
    ListCell *option;

    foreach (option, deserialize_deflist(utf8_to_text(definition->options)))
        if (strcmp(lfirst_node(DefElem, option)->defname, "casesensitive") == 0)
            return defGetBoolean(lfirst(option));
    return false;
}

static void list_function_words(Runtime *runtime, const TextRules *rules, Stemmer *stemmer)
{
    stemmer->english = interner_create(runtime, 0);
    stemmer->foreign = interner_create(runtime, 0);
    for (int32 i = -1; i < rules->other_languages.count; i++) {
        const char *language = i < 0 ? rules->language : rules->other_languages.items[i];

        (void)add_function_words(strcmp(language, ENGLISH) == 0 ? stemmer->english
                                                                : stemmer->foreign,
                                 language, rules->reader);
        CHECK_FOR_INTERRUPTS();
    }
}

static Tongue tongue_of(const Stemmer *stemmer, Span word)
{
    bool is_english = interner_find(stemmer->english, word.bytes, word.length) != NOT_FOUND;

    if (interner_find(stemmer->foreign, word.bytes, word.length) == NOT_FOUND || is_english)
        return is_english ? TONGUE_ENGLISH : TONGUE_NONE;
    return interner_count(stemmer->english) > 0 && is_also_english(word) ? TONGUE_EITHER
                                                                         : TONGUE_FOREIGN;
}

Stemmer *stemmer_create(Job *job, const TextRules *rules)
{
    Runtime *runtime = &job->runtime;
    Configuration configuration = configuration_of(runtime, rules);
    Stemmer *stemmer = ALLOCATE(runtime, Stemmer, 1);

    if (configuration.has_own_parser)
        refuse_language(rules, "has a parser of its own");
    *stemmer = (Stemmer){.version = rules->reader,
                         .count = configuration.count,
                         .dictionaries = ALLOCATE(runtime, Dictionary, configuration.count),
                         .fillers = interner_create(runtime, 0)};
    for (int32 i = 0; i < configuration.count; i++) {
        const DictionaryDefinition *definition = &configuration.definitions[i];

        stemmer->dictionaries[i] = open_dictionary(job, rules, stemmer, &configuration, i);
        stemmer->dictionaries[i].word_type = definition->word_type;
        stemmer->is_turkish |= rules->reader > 1 && strstr(definition->options, "turkish");
        stemmer->minds_case |= rules->reader > 2 && is_case_sensitive(definition);
        add_fillers(stemmer->fillers, definition->name, rules->reader);
        CHECK_FOR_INTERRUPTS();
    }
    if (rules->other_languages.count > 0)
        list_function_words(runtime, rules, stemmer);
    return stemmer;
}

bool stemmer_is_turkish(const Stemmer *stemmer)
{
    return stemmer->is_turkish;
}

bool stemmer_minds_case(const Stemmer *stemmer)
{
    return stemmer->minds_case;
}

static WordType word_type(Span word)
{
    bool has_digit = false, is_ascii = true;

    for (int32 i = 0; i < word.length; i++) {
        has_digit |= (uint8)(word.bytes[i] - '0') < 10;
        is_ascii &= !IS_HIGHBIT_SET(word.bytes[i]);
    }
    return has_digit ? WORD_WITH_DIGITS : is_ascii ? ASCII_WORD : OTHER_WORD;
}

/* Takes and gives the database's encoding. NULL means that the dictionary does not know it. */
static const TSLexeme *ask(const Dictionary *dictionary, const char *word)
{
    TSDictionaryCacheEntry *entry =
        OidIsValid(dictionary->oid) ? lookup_ts_dictionary_cache(dictionary->oid) : NULL;
    DictSubState state = {0};

    if (!word || (!entry && !dictionary->lexize))
        return NULL;
    return (TSLexeme *)DatumGetPointer(FunctionCall4(
        entry ? &entry->lexize : dictionary->lexize,
        entry ? PointerGetDatum(entry->dictData) : dictionary->data, PointerGetDatum(word),
        Int32GetDatum((int32)strlen(word)), PointerGetDatum(&state)));
}

static bool is_from_filter(const TSLexeme *answer)
{
    return answer && answer->lexeme && answer->flags & TSL_FILTER;
}

static const char *lexeme_to_utf8(const char *lexeme)
{
    return text_to_utf8(lexeme, &(int32){(int32)strlen(lexeme)});
}

/* Raises the letters beyond ASCII that start within this many bytes. */
static const char *with_capitals(const char *utf8, int32 reach)
{
    int32 length = (int32)strlen(utf8), written = 0;
    char *raised = palloc0((Size)length * U8_MAX_LENGTH + 1);

    for (int32 i = 0; i < length;) {
        bool raises = i < reach;
        UChar32 c;

        U8_NEXT_OR_FFFD((const uint8 *)utf8, i, length, c);
        c = raises && c >= 0x80 ? u_toupper(c) : c;
        U8_APPEND_UNSAFE(raised, written, c);
    }
    return try_from_utf8(raised);
}

/* In the locale C a dictionary lowers only ASCII, so it knows "Übung" only with its capital. */
static const TSLexeme *ask_in_any_case(const Stemmer *stemmer, const Dictionary *dictionary,
                                       const char *word)
{
    const TSLexeme *answer = ask(dictionary, word);

    if (answer || stemmer->version == 1 || pg_is_ascii(word))
        return answer;
    answer = ask(dictionary, with_capitals(lexeme_to_utf8(word), 1));
    answer = answer ? answer : ask(dictionary, with_capitals(lexeme_to_utf8(word), PG_INT32_MAX));
    return is_from_filter(answer) ? NULL : answer;
}

/* As in to_tsvector, a filter passes its result on, and the first other answer is final. */
static const TSLexeme *ask_chain(const Stemmer *stemmer, WordType type, const char **word,
                                 bool applies_filters)
{
    for (int32 i = 0; i < stemmer->count; i++) {
        if (stemmer->dictionaries[i].word_type != type)
            continue;

        const TSLexeme *answer = ask_in_any_case(stemmer, &stemmer->dictionaries[i], *word);

        if (is_from_filter(answer) && applies_filters)
            *word = answer->lexeme;
        else if (answer && !is_from_filter(answer))
            return answer;
    }
    return NULL;
}

Stemming stemmer_ask(const Stemmer *stemmer, Span word, const char *as_spelled)
{
    WordType type = word_type(word);
    const char *local = try_from_utf8(as_spelled), *filtered = local;
    const TSLexeme *answer = local ? ask_chain(stemmer, type, &filtered, true) : NULL;
    Stemming stemming = {filtered == local ? word.bytes : lexeme_to_utf8(filtered)};

    stemming.is_stop_word = (answer && !answer->lexeme) ||
                            interner_find(stemmer->fillers, word.bytes, word.length) != NOT_FOUND ||
                            (stemmer->version > 1 && is_function_word(word));
    for (; answer && answer->lexeme; answer++)
        stemming.lexemes =
            lappend(stemming.lexemes, unconstify(char *, lexeme_to_utf8(answer->lexeme)));
    /* A stop list has "für", and would let the "fur" that unaccent makes of it pass. */
    if (stemmer->version > 1 && filtered != local) {
        answer = ask_chain(stemmer, type, &local, false);
        stemming.is_stop_word |= answer && !answer->lexeme;
    }
    if (stemmer->version > 2 && list_length(stemming.lexemes) == 1 && !pg_is_ascii(word.bytes)) {
        linitial(stemming.lexemes) = without_particles(linitial(stemming.lexemes));
        stemming.is_stop_word |= is_korean_function_word(word.bytes);
    }
    if (stemmer->foreign) {
        stemming.tongue = tongue_of(stemmer, word);
        /* Beside English, it takes the rest of a document to tell what a foreign word is. */
        if (stemming.tongue != TONGUE_NONE)
            stemming.is_stop_word =
                stemming.tongue == TONGUE_ENGLISH || interner_count(stemmer->english) == 0;
    }
    return stemming;
}
