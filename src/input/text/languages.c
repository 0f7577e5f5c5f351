#include "postgres.h"

#include "input/text/languages.h"

#include <unicode/uscript.h>

#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "storage/fd.h"
#include "tsearch/ts_public.h"
#include "utils/syscache.h"

#include "input/text/fillers.h"
#include "util/utf8.h"

/* A word counts 1, shared among the languages that list it. Being in a language's script counts
 * this. */
#define SCRIPT_EVIDENCE 0.1

/* A language needs so much evidence for each word, from so many distinct words. */
#define LEAST_EVIDENCE 0.03
#define FEWEST_WORDS 3

/* A further language must lead by this factor in this part of the documents. */
#define CLEAR_LEAD 2
#define COMMON_PART 0.02

#define PREFIX "pg_catalog."

/* The first wins a tie. A script that only one or two of them have speaks for the commoner. */
static const struct {
    const char *name;
    UScriptCode script;
} languages[] = {
    {ENGLISH},
    {PREFIX "spanish"},
    {PREFIX "german"},
    {PREFIX "french"},
    {PREFIX "portuguese"},
    {PREFIX "italian"},
    {PREFIX "dutch"},
    {PREFIX "russian", USCRIPT_CYRILLIC},
    {PREFIX "arabic", USCRIPT_ARABIC},
    {PREFIX "hindi", USCRIPT_DEVANAGARI},
    {PREFIX "greek", USCRIPT_GREEK},
    {PREFIX "tamil", USCRIPT_TAMIL},
    {PREFIX "armenian", USCRIPT_ARMENIAN},
    {PREFIX "turkish"},
    {PREFIX "indonesian"},
    {PREFIX "swedish"},
    {PREFIX "danish"},
    {PREFIX "norwegian"},
    {PREFIX "finnish"},
    {PREFIX "hungarian"},
    {PREFIX "romanian"},
    {PREFIX "catalan"},
    {PREFIX "serbian"},
    {PREFIX "nepali"},
    {PREFIX "lithuanian"},
    {PREFIX "estonian"},
    {PREFIX "basque"},
    {PREFIX "irish"},
    {PREFIX "yiddish"},
};

#define N_LANGUAGES ((int)lengthof(languages))

/* The server's own reader would raise an error for a list that the database's encoding cannot hold.
 */
static bool add_stop_list(Interner *words, const char *name)
{
    FILE *file = AllocateFile(get_tsearch_config_filename(name, "stop"), "r");
    bool is_usable = true;
    char word[256];

    while (file && fscanf(file, "%255s", word) == 1) {
        (void)interner_add_string(words, word);
        is_usable &= try_from_utf8(word) != NULL;
    }
    if (file)
        FreeFile(file);
    return is_usable;
}

bool add_function_words(Interner *words, const char *language, int reader)
{
    for (int i = 0; i < N_LANGUAGES; i++) {
        if (strcmp(language, languages[i].name) == 0) {
            add_fillers(words, psprintf("%s_stem", language), reader);
            return add_stop_list(words, language + strlen(PREFIX));
        }
    }
    return false;
}

/* By spelling, a bit for each language. */
typedef struct Signs {
    uint32 lists, script;
} Signs;

static void note_lists(Runtime *runtime, const Interner *spellings, int language, int reader,
                       Signs *signs)
{
    const char *name = languages[language].name;
    Interner *words = interner_create(runtime, 0);
    bool is_usable = SearchSysCacheExists2(TSCONFIGNAMENSP, CStringGetDatum(name + strlen(PREFIX)),
                                           ObjectIdGetDatum(PG_CATALOG_NAMESPACE)) &&
                     add_function_words(words, name, reader);

    for (int32 i = 0; is_usable && i < interner_count(words); i++) {
        Span word = {interner_key(words, i), interner_key_length(words, i)};
        int32 spelling = interner_find(spellings, word.bytes, word.length);

        if (spelling != NOT_FOUND && word.length > 1 && (language == 0 || !is_also_english(word)))
            signs[spelling].lists |= 1U << language;
    }
    for (int32 i = 0; is_usable && languages[language].script && i < interner_count(spellings);
         i++) {
        int32 next = 0;
        UChar32 first;

        U8_NEXT_OR_FFFD((const uint8 *)interner_key(spellings, i), next, -1, first);
        signs[i].script |=
            (uint32)(first >= 0x80 && uscript_hasScript(first, languages[language].script))
            << language;
    }
    interner_release(words);
}

typedef struct Evidence {
    double scores[N_LANGUAGES];
    int32 n_words;
} Evidence;

static void add_word(Evidence *evidence, Signs signs)
{
    evidence->n_words++;
    for (uint32 rest = signs.lists; rest; rest &= rest - 1)
        evidence->scores[pg_rightmost_one_pos32(rest)] += 1.0 / pg_popcount32(signs.lists);
    if (signs.script)
        evidence->scores[pg_rightmost_one_pos32(signs.script)] += SCRIPT_EVIDENCE;
}

/* The language with the most evidence, or English if none has enough. */
static int likeliest(const Evidence *evidence, const int32 *n_distinct)
{
    int best = 0;

    for (int i = 1; i < N_LANGUAGES; i++)
        if (n_distinct[i] >= FEWEST_WORDS &&
            evidence->scores[i] >= LEAST_EVIDENCE * evidence->n_words &&
            evidence->scores[i] > evidence->scores[best])
            best = i;
    return best;
}

static Strings common_others(Runtime *runtime, const Evidence *by_document, int32 n_documents,
                             const int32 *n_distinct, const char *first)
{
    Strings others = {0, ALLOCATE(runtime, const char *, N_LANGUAGES)};
    int32 n_won[N_LANGUAGES] = {0};
    int own = 0;

    while (own < N_LANGUAGES - 1 && strcmp(languages[own].name, first) != 0)
        own++;
    for (const Evidence *each = by_document; each < by_document + n_documents; each++) {
        int best = likeliest(each, n_distinct);

        n_won[best] +=
            each->scores[best] > 1 && each->scores[best] > CLEAR_LEAD * each->scores[own];
    }
    for (int i = 0; i < N_LANGUAGES; i++)
        if (n_won[i] >= Max(2, COMMON_PART * n_documents))
            others.items[others.count++] = languages[i].name;
    return others;
}

void find_languages(Runtime *runtime, const Lines *lines, TextRules *rules)
{
    int32 n_spellings = interner_count(lines->spellings), n_distinct[N_LANGUAGES] = {0};
    Signs *signs = ALLOCATE(runtime, Signs, n_spellings);
    Evidence all = {0}, *by_document = ALLOCATE(runtime, Evidence, lines->n_documents);

    for (int i = 0; i < N_LANGUAGES; i++) {
        note_lists(runtime, lines->spellings, i, rules->reader, signs);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; i < n_spellings; i++)
        for (uint32 rest = signs[i].lists | signs[i].script; rest; rest &= rest - 1)
            n_distinct[pg_rightmost_one_pos32(rest)]++;
    for (int32 number = 0; number < lines->count; number++) {
        const Line *line = &lines->items[number];

        for (int32 i = line->first; !line->is_boilerplate && i < line->first + line->count; i++)
            add_word(&by_document[line->document], signs[lines->words[i]]);
        CHECK_FOR_INTERRUPTS();
    }
    for (const Evidence *each = by_document; each < by_document + lines->n_documents; each++) {
        all.n_words += each->n_words;
        for (int i = 0; i < N_LANGUAGES; i++)
            all.scores[i] += each->scores[i];
    }
    if (!rules->language)
        rules->language = languages[likeliest(&all, n_distinct)].name;
    if (!rules->keep_stop_words)
        rules->other_languages =
            common_others(runtime, by_document, lines->n_documents, n_distinct, rules->language);
}
