/* The functions that change named models. */
#include "postgres.h"

#include "api/call.h"
#include "catalog/locking.h"
#include "catalog/succession.h"
#include "catalog/versions.h"
#include "score/held_model.h"
#include "train/edits.h"
#include "util/names.h"

typedef enum IfExists { IF_EXISTS_ERROR, IF_EXISTS_SKIP, IF_EXISTS_REPLACE } IfExists;

static Oid name_argument(FunctionCallInfo fcinfo)
{
    return DatumGetObjectId(required_argument(fcinfo, 0, "name"));
}

static Datum version_row(Job *job, FunctionCallInfo fcinfo, Version version)
{
    if (!version.exists)
        return no_rows(job, fcinfo);

    Model model = model_of_value(job, version.model, SECTION(SUMMARY));
    bool fitted = model.fitted;
    Rows rows = rows_begin(job, fcinfo);

    ADD_ROW(&rows, int_cell(version.number), bool_cell(version.active),
            cell_if(fitted, bigint_cell(model.fit.n_samples)), bigint_cell(model.n_features),
            cell_if(fitted, bigint_cell(model.fit.iterations)),
            cell_if(fitted, bool_cell(model.fit.converged)),
            cell_if(fitted, measure_cell(model.fit.relative_error)), version.seconds);
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_create_model)
{
    static const char *const choices[] = {"error", "skip", "replace", NULL};
    const char *given = required_text(fcinfo, 0, "name");
    NewName name = named_parse(given, false);
    Recipe recipe = {.fit = fit_arguments(fcinfo, 2),
                     .keep_versions = count_argument(fcinfo, 5, "keep_versions", 0)};
    IfExists if_exists =
        choice_by_name("if_exists", choices, required_text(fcinfo, 6, "if_exists"));
    NamedModel named;

    if (OidIsValid(name.existing) && if_exists == IF_EXISTS_ERROR)
        ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
                errmsg("relation %s already exists", name.qualified),
                errhint("If it is a named model, use nnmf.refresh(), or if_exists => 'skip' or "
                        "'replace'."));
    name = named_open_or_reserve(given, false, &named);
    if (OidIsValid(name.existing) && if_exists == IF_EXISTS_SKIP)
        return version_row(job, fcinfo, version_read_latest(&named, ACTIVE_VERSION));

    recipe_set_source(&recipe, required_text(fcinfo, 1, "source"));
    (void)recipe_prepare(job, &recipe);
    if (OidIsValid(name.existing)) {
        settings_for_replacement(job, &named, &recipe);
        named_store_recipe(&named, &recipe);
    } else {
        named = named_create(name.qualified, &recipe);
    }
    return version_row(job, fcinfo, version_fit(job, &named, recipe, (Version){0}, true));
}

static Version active_version(const NamedModel *named)
{
    Version active = version_read_latest(named, ACTIVE_VERSION);

    require_version(named, active, ACTIVE_VERSION);
    return active;
}

SQL_FUNCTION(nnmf_refresh)
{
    bool activate = DatumGetBool(required_argument(fcinfo, 2, "activate"));
    NamedModel named = named_open_to_write(name_argument(fcinfo));
    Recipe recipe = named.recipe;

    if (!recipe.source)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("named model %s has no source", named.name),
                errhint("Give it one with nnmf.alter_model()."));
    recipe.fit.options = options_merge(recipe.fit.options, jsonb_argument(fcinfo, 1));

    return version_row(
        job, fcinfo,
        version_fit(job, &named, recipe, version_read_latest(&named, ACTIVE_VERSION), activate));
}

SQL_FUNCTION(nnmf_update_model)
{
    Recipe rows = {.fit.options = jsonb_argument(fcinfo, 2)};
    bool activate = DatumGetBool(required_argument(fcinfo, 3, "activate"));

    recipe_set_source(&rows, required_text(fcinfo, 1, "source"));

    NamedModel named = named_open_to_write(name_argument(fcinfo));

    return version_row(job, fcinfo,
                       version_update(job, &named, rows, active_version(&named), activate));
}

static Datum whole_model_argument(FunctionCallInfo fcinfo)
{
    return PointerGetDatum(
        PG_DETOAST_DATUM(held_model_bytes(required_argument(fcinfo, 1, "model"))));
}

SQL_FUNCTION(nnmf_save)
{
    const char *given = required_text(fcinfo, 0, "name");
    Datum value = whole_model_argument(fcinfo);
    bool activate = DatumGetBool(required_argument(fcinfo, 2, "activate"));
    Model model = model_of_value(job, value, SECTION(LABELS));
    NamedModel named;
    NewName name = named_open_or_reserve(given, true, &named);

    if (!OidIsValid(name.existing))
        named = named_create(name.qualified, &(Recipe){.fit = arguments_of_model(&model),
                                                       .keep_versions = DEFAULT_KEEP_VERSIONS});

    Recipe recipe = named.recipe;

    if (activate)
        settings_for_saved(job, &named, value, &recipe);
    named_store_recipe(&named, &recipe);
    return version_row(job, fcinfo, version_add(job, &named, value, NULL_CELL, activate));
}

SQL_FUNCTION(nnmf_adopt)
{
    Datum value = whole_model_argument(fcinfo);
    NamedModel named = named_open_to_write(name_argument(fcinfo));
    Recipe recipe = named.recipe;

    settings_for_adopted(job, &named, value, &recipe);
    named_store_recipe(&named, &recipe);
    return version_row(job, fcinfo, version_add(job, &named, value, NULL_CELL, true));
}

SQL_FUNCTION(nnmf_alter_model)
{
    NamedModel named = named_open_to_write(name_argument(fcinfo));
    Recipe recipe = named.recipe;
    bool changes_fit = !PG_ARGISNULL(1) || !PG_ARGISNULL(2) || !PG_ARGISNULL(3);

    if (!PG_ARGISNULL(2)) {
        recipe.fit.has_rank = true;
        recipe.fit.rank = count_argument(fcinfo, 2, "rank", 1);
        if (recipe.fit.method)
            check_rank_argument(&recipe.fit, method_by_name(recipe.fit.method));
        check_rank_limit(recipe.fit.rank);
    }
    if (!PG_ARGISNULL(4))
        recipe.keep_versions = count_argument(fcinfo, 4, "keep_versions", 0);
    recipe.fit.options = options_merge(recipe.fit.options, jsonb_argument(fcinfo, 3));
    if (!PG_ARGISNULL(1)) {
        recipe_set_source(&recipe, text_argument(fcinfo, 1));
        (void)recipe_prepare(job, &recipe);
    }
    if (changes_fit && recipe.source) {
        Impersonation impersonation = become_owner(&named, &recipe);

        (void)recipe_prepare(job, &recipe);
        become_caller(impersonation);
    }
    named_store_recipe(&named, &recipe);
    PG_RETURN_VOID();
}

SQL_FUNCTION(nnmf_activate)
{
    NullableDatum number = datum_cell(required_argument(fcinfo, 1, "version"));
    NamedModel named = named_open_to_write(name_argument(fcinfo));

    Version version = version_read_latest(&named, number);
    Recipe recipe = named.recipe;

    require_version(&named, version, number);
    settings_for_version(job, &named, version, &recipe);
    named_store_recipe(&named, &recipe);
    version_activate(&named, DatumGetInt32(number.value));
    PG_RETURN_VOID();
}

SQL_FUNCTION(nnmf_set_name)
{
    int32 component = count_argument(fcinfo, 1, "component", 1);
    const char *name = text_argument(fcinfo, 2);
    NamedModel named = named_open_to_write(name_argument(fcinfo));
    Version active = active_version(&named);
    Model model = model_of_value(job, active.model, ALL_SECTIONS);
    Recipe recipe = named.recipe;

    Datum renamed = model_with_name(&job->runtime, &model, component, name);

    if (model_of_value(job, renamed, SECTION(SUMMARY)).stamp == model.stamp)
        PG_RETURN_VOID();
    settings_for_saved(job, &named, renamed, &recipe);
    named_store_recipe(&named, &recipe);
    version_replace_model(&named, active.number, renamed);
    PG_RETURN_VOID();
}

SQL_FUNCTION(nnmf_drop_model)
{
    NamedModel named = named_open_to_drop(name_argument(fcinfo));

    named_drop(&named);
    PG_RETURN_VOID();
}
