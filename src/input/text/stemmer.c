#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_ts_config.h"
#include "catalog/pg_ts_dict.h"
#include "tsearch/ts_cache.h"
#include "tsearch/ts_public.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "host/settings.h"
#include "input/text/fillers.h"
#include "input/text/stemmer.h"
#include "util/interner.h"
#include "util/names.h"
#include "util/utf8.h"

/* The default parser calls these asciiword, word and numword, and numbers them from 1. */
typedef enum WordType { ASCII_WORD, OTHER_WORD, WORD_WITH_DIGITS, N_WORD_TYPES } WordType;

struct Stemmer {
    ListDictionary chains[N_WORD_TYPES];
    Interner *fillers;
};

static Oid find_configuration(const char *name)
{
    List *parts = parse_qualified_name(name, 2);

    return parts == NIL ? InvalidOid : get_ts_config_oid(parts, true);
}

static const char *nearest_language(const char *name)
{
    Relation catalog = table_open(TSConfigRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
    const char *nearest = NULL;

    for (HeapTuple row; !nearest && (row = systable_getnext(scan));) {
        const char *candidate = pstrdup(NameStr(((Form_pg_ts_config)GETSTRUCT(row))->cfgname));

        nearest = nearest_name(name, &candidate, 1);
    }
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return nearest;
}

static HeapTuple catalog_row(int cache, Oid oid)
{
    HeapTuple row = SearchSysCacheCopy1(cache, ObjectIdGetDatum(oid));

    if (!row)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
                errmsg("a text search configuration or dictionary was dropped while in use"));
    return row;
}

const char *language_qualify(const char *name)
{
    Oid oid = find_configuration(name);

    if (!OidIsValid(oid)) {
        const char *meant = nearest_language(name);

        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"language\": there is no text search configuration \"%s\"", name),
                meant ? errhint("Did you mean \"%s\"?", meant)
                      : errhint("Use a name from pg_ts_config, such as \"german\", or \"simple\" "
                                "for no stemming and no stop words."));
    }

    Form_pg_ts_config row = (Form_pg_ts_config)GETSTRUCT(catalog_row(TSCONFIGOID, oid));

    const char *schema = get_namespace_name(row->cfgnamespace), *own = NameStr(row->cfgname);
    int settings = fix_text_settings();
    const char *qualified = quote_qualified_identifier(schema, own);

    AtEOXact_GUC(true, settings);
    return qualified;
}

static void refuse_language(const char *language, const char *reason)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("option \"language\": text search configuration %s %s", language, reason),
            errhint("nnmf splits text itself and looks up single words. To use this configuration, "
                    "give a source of to_tsvector() values."));
}

static void admit_dictionary(Stemmer *stemmer, const char *language, Oid oid)
{
    Form_pg_ts_dict row = (Form_pg_ts_dict)GETSTRUCT(catalog_row(TSDICTOID, oid));
    const char *fillers =
        row->dictnamespace == PG_CATALOG_NAMESPACE ? fillers_for(NameStr(row->dictname)) : NULL;

    if (lookup_ts_dictionary_cache(oid)->lexizeOid == F_THESAURUS_LEXIZE)
        refuse_language(language, "uses a thesaurus");
    while (fillers && *fillers) {
        size_t length = strcspn(fillers, " ");

        (void)interner_add(stemmer->fillers, fillers, (int32)length);
        fillers += length + strspn(fillers + length, " ");
    }
}

Stemmer *stemmer_create(Runtime *runtime, const char *language)
{
    Oid oid = find_configuration(language);

    if (!OidIsValid(oid))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
                errmsg("the model's text search configuration %s does not exist", language),
                errhint("Create it again under that name."));

    Stemmer *stemmer = ALLOCATE(runtime, Stemmer, 1);
    const TSConfigCacheEntry *configuration = lookup_ts_config_cache(oid);

    /* The chains are copied, since a change to the catalog rebuilds the cache's entry. */
    for (int type = 0; type < N_WORD_TYPES && type + 1 < configuration->lenmap; type++) {
        const ListDictionary *chain = &configuration->map[type + 1];

        stemmer->chains[type] = (ListDictionary){chain->len, ALLOCATE(runtime, Oid, chain->len)};
        for (int i = 0; i < chain->len; i++)
            stemmer->chains[type].dictIds[i] = chain->dictIds[i];
    }
    if (lookup_ts_parser_cache(configuration->prsId)->tokenOid != F_PRSD_NEXTTOKEN)
        refuse_language(language, "has a parser of its own");
    stemmer->fillers = interner_create(runtime, 0);
    for (int type = 0; type < N_WORD_TYPES; type++)
        for (int i = 0; i < stemmer->chains[type].len; i++)
            admit_dictionary(stemmer, language, stemmer->chains[type].dictIds[i]);
    return stemmer;
}

static WordType word_type(const char *word)
{
    if (strpbrk(word, "0123456789"))
        return WORD_WITH_DIGITS;
    return pg_is_ascii(word) ? ASCII_WORD : OTHER_WORD;
}

/* As in to_tsvector, a filter passes its result on, and the first other answer is final. */
static const TSLexeme *ask_chain(const ListDictionary *chain, const char *word)
{
    for (int i = 0; i < chain->len; i++) {
        TSDictionaryCacheEntry *dictionary = lookup_ts_dictionary_cache(chain->dictIds[i]);
        DictSubState state = {0};
        const TSLexeme *answer = (TSLexeme *)DatumGetPointer(FunctionCall4(
            &dictionary->lexize, PointerGetDatum(dictionary->dictData), PointerGetDatum(word),
            Int32GetDatum((int32)strlen(word)), PointerGetDatum(&state)));

        if (answer && answer->lexeme && answer->flags & TSL_FILTER)
            word = answer->lexeme;
        else if (answer)
            return answer;
    }
    return NULL;
}

bool stemmer_is_filler(const Stemmer *stemmer, const char *word)
{
    return interner_find_string(stemmer->fillers, word) != NOT_FOUND;
}

List *stemmer_lexemes(const Stemmer *stemmer, const char *word)
{
    const char *local = try_from_utf8(word);
    List *lexemes = NIL;

    if (!local)
        return NIL;
    for (const TSLexeme *each = ask_chain(&stemmer->chains[word_type(word)], local);
         each && each->lexeme; each++) {
        int32 length = (int32)strlen(each->lexeme);

        lexemes = lappend(lexemes, unconstify(char *, text_to_utf8(each->lexeme, &length)));
    }
    return lexemes;
}

static uint64 generation;

static void next_generation(Datum argument, int cache, uint32 hash)
{
    generation++;
}

uint64 stemmer_generation(void)
{
    if (generation == 0) {
        CacheRegisterSyscacheCallback(TSCONFIGOID, next_generation, 0);
        CacheRegisterSyscacheCallback(TSCONFIGMAP, next_generation, 0);
        CacheRegisterSyscacheCallback(TSDICTOID, next_generation, 0);
        generation = 1;
    }
    return generation;
}
