#include "postgres.h"

#include "access/relation.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "catalog/table.h"
#include "catalog/workarounds/constraint.h"
#include "host/settings.h"
#include "util/names.h"

#define CONSTRAINT_NAME "nnmf_settings"

/* Finds the recipe in the table's constraint, or returns NULL. */
static Jsonb *stored_recipe(Relation relation)
{
    const TupleConstr *constraints = RelationGetDescr(relation)->constr;

    for (int i = 0; constraints && i < constraints->num_check; i++) {
        if (strcmp(constraints->check[i].ccname, CONSTRAINT_NAME) != 0)
            continue;

        FuncExpr *call = stringToNode(constraints->check[i].ccbin);
        Const *argument =
            IsA(call, FuncExpr) && list_length(call->args) == 1 ? linitial(call->args) : NULL;

        if (argument && IsA(argument, Const) && argument->consttype == JSONBOID &&
            !argument->constisnull)
            return DatumGetJsonbP(argument->constvalue);
    }
    return NULL;
}

Oid model_type(void)
{
    return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("model"),
                           ObjectIdGetDatum(get_namespace_oid("nnmf", false)));
}

bool has_version_columns(TupleDesc columns)
{
    const struct {
        const char *name;
        Oid type;
    } wanted[] = {{"version", INT4OID},
                  {"active", BOOLOID},
                  {"model", model_type()},
                  {"fitted_at", TIMESTAMPTZOID},
                  {"seconds", FLOAT8OID}};

    for (size_t i = 0; i < lengthof(wanted); i++) {
        int number = SPI_fnumber(columns, wanted[i].name);

        if (number <= 0 || TupleDescAttr(columns, number - 1)->atttypid != wanted[i].type)
            return false;
    }
    return true;
}

bool named_try_open(Oid table, LOCKMODE lock, NamedModel *named)
{
    Relation relation = try_relation_open(table, lock);

    if (!relation)
        return false;

    Jsonb *recipe = relation->rd_rel->relkind == RELKIND_RELATION &&
                            has_version_columns(RelationGetDescr(relation))
                        ? stored_recipe(relation)
                        : NULL;

    if (recipe)
        *named = (NamedModel){
            table, relation->rd_rel->relowner,
            quote_qualified_identifier(get_namespace_name(RelationGetNamespace(relation)),
                                       RelationGetRelationName(relation)),
            recipe_from_jsonb(recipe)};
    relation_close(relation, NoLock);
    return recipe != NULL;
}

void named_refuse(Oid table)
{
    const char *name = get_rel_name(table);

    if (!name)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE), errmsg("the named model no longer exists"),
                errhint("The view nnmf.models lists those that do."));
    ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE), errmsg("\"%s\" is not a named model", name),
            errhint("nnmf.create_model() and nnmf.save() make one. Its columns and its constraint "
                    "must stay as they were made."));
}

NamedModel named_open_to_read(Oid table)
{
    NamedModel named = {0};

    if (!named_try_open(table, AccessShareLock, &named))
        named_refuse(table);
    return named;
}

static void run_command(const char *command)
{
    SPI_connect();
    SPI_execute(command, false, 0);
    SPI_finish();
}

NamedModel named_create(const char *name, const Recipe *recipe)
{
    run_command(psprintf("CREATE TABLE %s ("
                         "version integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "
                         "active boolean NOT NULL, "
                         "model nnmf.model NOT NULL, "
                         "fitted_at timestamp with time zone NOT NULL, "
                         "seconds double precision, "
                         "CONSTRAINT " CONSTRAINT_NAME
                         " CHECK (nnmf._settings(%s::pg_catalog.jsonb)))",
                         name, quote_literal_cstr(recipe_to_json(recipe))));
    run_command(psprintf("CREATE UNIQUE INDEX ON %s (active) WHERE active", name));
    return named_open_to_read(
        RangeVarGetRelid(makeRangeVarFromNameList(parse_qualified_name(name, 2)), NoLock, false));
}

void named_store_recipe(NamedModel *named, const Recipe *recipe)
{
    const char *json = recipe_to_json(recipe);

    if (strcmp(json, recipe_to_json(&named->recipe)) != 0)
        replace_constraint_argument(named->table, CONSTRAINT_NAME,
                                    DirectFunctionCall1(jsonb_in, CStringGetDatum(json)));
    named->recipe = *recipe;
}

void named_drop(const NamedModel *named)
{
    run_command(psprintf("DROP TABLE %s", named->name));
}

Impersonation become_owner(const NamedModel *named, const Recipe *recipe)
{
    Impersonation impersonation;
    const char *search_path = recipe ? recipe->search_path : NULL;
    bool has_path = search_path && search_path[strspn(search_path, " ")] != '\0';

    GetUserIdAndSecContext(&impersonation.caller, &impersonation.security_context);
    SetUserIdAndSecContext(named->owner, impersonation.security_context |
                                             SECURITY_LOCAL_USERID_CHANGE |
                                             SECURITY_RESTRICTED_OPERATION);
    impersonation.settings_level = NewGUCNestLevel();
    /* pg_temp comes last, so that no table of the caller's stands in for the owner's. */
    set_for_now("search_path", psprintf("%s, pg_temp", has_path ? search_path : "pg_catalog"));
    if (recipe)
        recipe_apply_settings(recipe);
    return impersonation;
}

void become_caller(Impersonation impersonation)
{
    /* Also undoes the settings that the owner's code changed. */
    AtEOXact_GUC(false, impersonation.settings_level);
    SetUserIdAndSecContext(impersonation.caller, impersonation.security_context);
}
