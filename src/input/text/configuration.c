#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_ts_config.h"
#include "catalog/pg_ts_dict.h"
#include "catalog/pg_ts_template.h"
#include "tsearch/ts_cache.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "host/settings.h"
#include "input/text/configuration.h"
#include "miscadmin.h"
#include "util/arena.h"
#include "util/names.h"
#include "util/utf8.h"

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

static HeapTuple row_by_name(int cache, const char *qualified_name)
{
    List *parts = parse_qualified_name(from_utf8(qualified_name), 2);

    if (list_length(parts) != 2)
        return NULL;
    return SearchSysCacheCopy2(cache, CStringGetDatum(strVal(lsecond(parts))),
                               ObjectIdGetDatum(get_namespace_oid(strVal(linitial(parts)), true)));
}

Form_pg_ts_template find_template(const char *qualified_name)
{
    HeapTuple row = row_by_name(TSTEMPLATENAMENSP, qualified_name);

    return row ? (Form_pg_ts_template)GETSTRUCT(row) : NULL;
}

static const char *keep_string(Runtime *runtime, const char *string)
{
    const char *utf8 = to_utf8(string);

    return memcpy(ALLOCATE(runtime, char, strlen(utf8) + 1), utf8, strlen(utf8));
}

static const char *qualified_name(Runtime *runtime, Oid schema, const NameData *name)
{
    int settings = NewGUCNestLevel();

    set_for_now("quote_all_identifiers", "off");

    const char *qualified = quote_qualified_identifier(get_namespace_name(schema), NameStr(*name));

    AtEOXact_GUC(true, settings);
    return keep_string(runtime, qualified);
}

static DictionaryDefinition define_dictionary(Runtime *runtime, Oid oid, WordType type)
{
    HeapTuple row = catalog_row(TSDICTOID, oid);
    Form_pg_ts_dict dictionary = (Form_pg_ts_dict)GETSTRUCT(row);
    Form_pg_ts_template template =
        (Form_pg_ts_template)GETSTRUCT(catalog_row(TSTEMPLATEOID, dictionary->dicttemplate));
    bool has_none;
    Datum options = SysCacheGetAttr(TSDICTOID, row, Anum_pg_ts_dict_dictinitoption, &has_none);

    return (DictionaryDefinition){
        .word_type = type,
        .name = qualified_name(runtime, dictionary->dictnamespace, &dictionary->dictname),
        .template_name = qualified_name(runtime, template->tmplnamespace, &template->tmplname),
        .options = has_none ? "" : keep_string(runtime, TextDatumGetCString(options)),
    };
}

static Configuration read_configuration(Runtime *runtime, Oid oid)
{
    const TSConfigCacheEntry *entry = lookup_ts_config_cache(oid);
    int n_types = Min(N_WORD_TYPES, entry->lenmap - 1), most = 0;

    for (int type = 0; type < n_types; type++)
        most += entry->map[type + 1].len;

    Configuration found = {.definitions = ALLOCATE(runtime, DictionaryDefinition, most),
                           .dictionaries = ALLOCATE(runtime, Oid, most)};

    /* The chains are copied first, since any look at the catalog may rebuild the cache's entry. */
    for (int type = 0; type < n_types; type++) {
        for (int i = 0; i < entry->map[type + 1].len; i++) {
            found.definitions[found.count].word_type = type;
            found.dictionaries[found.count++] = entry->map[type + 1].dictIds[i];
        }
    }
    found.has_own_parser = lookup_ts_parser_cache(entry->prsId)->tokenOid != F_PRSD_NEXTTOKEN;
    for (int32 i = 0; i < found.count; i++)
        found.definitions[i] =
            define_dictionary(runtime, found.dictionaries[i], found.definitions[i].word_type);
    return found;
}

void configuration_resolve(Runtime *runtime, TextRules *text)
{
    const char *name = from_utf8(text->language);
    List *parts = parse_qualified_name(name, 2);
    Oid oid = parts == NIL ? InvalidOid : get_ts_config_oid(parts, true);

    if (!OidIsValid(oid)) {
        const char *meant = nearest_language(name);

        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"language\": there is no text search configuration \"%s\"", name),
                meant ? errhint("Did you mean \"%s\"?", meant)
                      : errhint("Use a name from pg_ts_config, such as \"german\", or \"simple\" "
                                "for no stemming and no stop words."));
    }

    Form_pg_ts_config row = (Form_pg_ts_config)GETSTRUCT(catalog_row(TSCONFIGOID, oid));

    text->language = qualified_name(runtime, row->cfgnamespace, &row->cfgname);
    if (oid < FirstNormalObjectId)
        return;

    Configuration own = read_configuration(runtime, oid);

    text->n_dictionaries = own.has_own_parser ? 0 : own.count;
    text->dictionaries = own.definitions;
}

/* The server caches its own dictionaries, and one of Ispell takes seconds to make. */
static Oid unaltered_dictionary(Runtime *runtime, const DictionaryDefinition *copy)
{
    HeapTuple row = row_by_name(TSDICTNAMENSP, copy->name);

    if (!row)
        return InvalidOid;

    Oid oid = ((Form_pg_ts_dict)GETSTRUCT(row))->oid;
    DictionaryDefinition now = define_dictionary(runtime, oid, copy->word_type);

    return strcmp(now.template_name, copy->template_name) == 0 &&
                   strcmp(now.options, copy->options) == 0
               ? oid
               : InvalidOid;
}

Configuration configuration_of(Runtime *runtime, const TextRules *text)
{
    if (text->n_dictionaries > 0) {
        Configuration copy = {.count = text->n_dictionaries,
                              .definitions = text->dictionaries,
                              .dictionaries = ALLOCATE(runtime, Oid, text->n_dictionaries)};

        for (int32 i = 0; i < copy.count; i++) {
            copy.dictionaries[i] = unaltered_dictionary(runtime, &copy.definitions[i]);
            CHECK_FOR_INTERRUPTS();
        }
        return copy;
    }

    HeapTuple row = row_by_name(TSCONFIGNAMENSP, text->language);

    if (!row)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
                errmsg("the model's text search configuration %s does not exist",
                       from_utf8(text->language)),
                errhint("Create it again under that name."));
    return read_configuration(runtime, ((Form_pg_ts_config)GETSTRUCT(row))->oid);
}

static uint64 generation;

static void next_generation(Datum argument, int cache, uint32 hash)
{
    generation++;
}

uint64 configuration_generation(void)
{
    if (generation == 0) {
        CacheRegisterSyscacheCallback(TSCONFIGOID, next_generation, 0);
        CacheRegisterSyscacheCallback(TSCONFIGMAP, next_generation, 0);
        CacheRegisterSyscacheCallback(TSDICTOID, next_generation, 0);
        generation = 1;
    }
    return generation;
}
