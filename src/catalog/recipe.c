#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "utils/guc.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "catalog/recipe.h"
#include "util/utf8.h"

/* Anyone can write a recipe, so no other name is ever set from one. */
static const char *const source_settings[N_SOURCE_SETTINGS] = {"DateStyle",
                                                               "IntervalStyle",
                                                               "TimeZone",
                                                               "timezone_abbreviations",
                                                               "lc_monetary",
                                                               "standard_conforming_strings",
                                                               "backslash_quote",
                                                               "array_nulls",
                                                               "transform_null_equals",
                                                               "default_text_search_config",
                                                               "xmloption"};

static void append_string(StringInfo json, const char *key, const char *value)
{
    if (value) {
        appendStringInfo(json, ", \"%s\": ", key);
        escape_json(json, value);
    }
}

char *recipe_to_json(const Recipe *recipe)
{
    StringInfo json = makeStringInfo();
    Jsonb *options = options_merge(recipe->fit.options, parse_stored_json("{\"verbose\": null}"));

    appendStringInfo(json, "{\"keep_versions\": %d, \"options\": %s", recipe->keep_versions,
                     JsonbToCString(NULL, &options->root, (int)VARSIZE(options)));
    append_string(json, "source", recipe->source);
    append_string(json, "search_path", recipe->search_path);
    for (int i = 0; i < N_SOURCE_SETTINGS; i++)
        append_string(json, source_settings[i], recipe->settings[i]);
    append_string(json, "method", recipe->fit.method);
    if (recipe->fit.has_rank)
        appendStringInfo(json, ", \"rank\": %d", recipe->fit.rank);
    for (int i = 0; i < list_length(recipe->candidates); i++)
        appendStringInfo(json, "%s%d", i == 0 ? ", \"candidates\": [" : ", ",
                         list_nth_int(recipe->candidates, i));
    if (recipe->candidates)
        appendStringInfo(json, "], \"last_outdated\": %d", recipe->last_outdated);
    if (recipe->replaced)
        appendStringInfo(json, ", \"replaced\": %d", recipe->replaced);
    appendStringInfoChar(json, '}');
    return json->data;
}

static int32 integer_of(const JsonbValue *value)
{
    return (int32)fmax(PG_INT32_MIN, fmin(PG_INT32_MAX, json_number(value)));
}

static int32 integer_member(Jsonb *object, const char *key)
{
    const JsonbValue *value = json_member(object, key, jbvNumeric);

    return value ? integer_of(value) : 0;
}

static List *integers_member(Jsonb *object, const char *key)
{
    const JsonbValue *value = json_member(object, key, jbvBinary);
    JsonbContainer *array = value ? value->val.binary.data : NULL;
    List *integers = NIL;

    for (uint32 i = 0; array && JsonContainerIsArray(array) && i < JsonContainerSize(array); i++)
        integers = lappend_int(integers, integer_of(getIthJsonbValueFromContainer(array, i)));
    return integers;
}

Recipe recipe_from_jsonb(Jsonb *object)
{
    JsonbValue *options = json_member(object, "options", jbvBinary);

    Recipe recipe = {
        .source = json_string_member(object, "source"),
        .search_path = json_string_member(object, "search_path"),
        .fit = {json_member(object, "rank", jbvNumeric) != NULL, integer_member(object, "rank"),
                json_string_member(object, "method"), options ? JsonbValueToJsonb(options) : NULL},
        .keep_versions = integer_member(object, "keep_versions"),
        .candidates = integers_member(object, "candidates"),
        .last_outdated = integer_member(object, "last_outdated"),
        .replaced = integer_member(object, "replaced"),
    };

    for (int i = 0; i < N_SOURCE_SETTINGS; i++)
        recipe.settings[i] = json_string_member(object, source_settings[i]);
    return recipe;
}

void recipe_set_source(Recipe *recipe, const char *source)
{
    List *schemas = fetch_search_path(false);
    StringInfo path = makeStringInfo();
    ListCell *schema;

    /* Schemas are listed by name, because "$user" would follow a change of owner. */
    foreach (schema, schemas)
        if (!isAnyTempNamespace(lfirst_oid(schema)))
            appendStringInfo(path, "%s%s", path->len > 0 ? ", " : "",
                             quote_identifier(get_namespace_name(lfirst_oid(schema))));
    recipe->source = source;
    recipe->search_path = path->data;
    for (int i = 0; i < N_SOURCE_SETTINGS; i++)
        recipe->settings[i] = pstrdup(GetConfigOption(source_settings[i], false, false));
}

/* A dump may come from a server with other locales or zones, so a bad value only warns. */
void recipe_apply_settings(const Recipe *recipe)
{
    for (int i = 0; i < N_SOURCE_SETTINGS; i++)
        if (recipe->settings[i] &&
            strcmp(recipe->settings[i], GetConfigOption(source_settings[i], false, false)) != 0)
            (void)set_config_option(source_settings[i], recipe->settings[i], PGC_USERSET,
                                    PGC_S_SESSION, GUC_ACTION_SAVE, true, WARNING, false);
}

Source *recipe_prepare(Job *job, Recipe *recipe)
{
    Source *source = source_prepare(job, recipe->source);
    List *tables = source_tables(source);
    ListCell *table;

    foreach (table, tables)
        if (get_rel_persistence(lfirst_oid(table)) == RELPERSISTENCE_TEMP)
            ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                    errmsg("the source of a named model cannot use the temporary table \"%s\"",
                           get_rel_name(lfirst_oid(table))),
                    errhint("A later refresh could not read it. Use nnmf.save() with nnmf.fit()."));

    recipe->fit.method = plan_fit(source, &recipe->fit).options.method->name;
    return source;
}
