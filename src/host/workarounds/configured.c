/*
 * Problem: until the library loads, a setting is a placeholder that any client's start-up option
 * overwrites. The server then rejects that value, but falls back on the built-in default. So any
 * client could shed a limit that the administrator has set.
 *
 * Workaround: the administrator's values are read again from the configuration files, the server's
 * command line and pg_db_role_setting.
 *
 * Test: the cases with start-up options in test/tap/limits.pl.
 */
#include "postgres.h"

#include "host/workarounds/configured.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_db_role_setting.h"
#include "common/string.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/rel.h"

/*
 * Sets the wanted setting, if the name is its own. GUC_ACTION_SAVE is the only action that parallel
 * mode allows, and a value from one of the administrator's sources lasts whatever the action.
 */
static void apply(const char *wanted, const char *name, const char *value, GucSource source)
{
    if (value && pg_strcasecmp(name, wanted) == 0)
        (void)set_config_option(wanted, value, PGC_SUSET, source, GUC_ACTION_SAVE, true, WARNING,
                                false);
}

static void apply_assignment(const char *wanted, const char *assignment, GucSource source)
{
    char *name, *value;

    ParseLongOption(assignment, &name, &value);
    apply(wanted, name, value, source);
#if PG_VERSION_NUM < 160000
    free(name);
    free(value);
#endif
}

static void apply_file(const char *wanted, const char *path)
{
    ConfigVariable *first = NULL, *last = NULL;

    (void)ParseConfigFile(path, false, NULL, 0, 0, DEBUG1, &first, &last);
    for (const ConfigVariable *each = first; each; each = each->next)
        if (each->name)
            apply(wanted, each->name, each->value, PGC_S_FILE);
    FreeConfigVariables(first);
}

/* The server records its arguments in this file, each in double quotes. */
static void apply_command_line(const char *wanted)
{
    FILE *file = AllocateFile("postmaster.opts", "r");
    StringInfo line = makeStringInfo();

    if (!file)
        return;
    (void)pg_get_line_buf(file, line);
    FreeFile(file);
    for (char *rest = line->data, *word; (word = strsep(&rest, "\""));)
        apply_assignment(wanted, word[0] == '-' && word[1] ? word + 2 : word, PGC_S_ARGV);
}

static void apply_row(const char *wanted, HeapTuple row, TupleDesc columns)
{
    const FormData_pg_db_role_setting *scope = (Form_pg_db_role_setting)GETSTRUCT(row);
    bool for_database = OidIsValid(scope->setdatabase), for_role = OidIsValid(scope->setrole),
         is_null;
    Datum list = heap_getattr(row, Anum_pg_db_role_setting_setconfig, columns, &is_null), item;
    GucSource source = for_role ? (for_database ? PGC_S_DATABASE_USER : PGC_S_USER)
                                : (for_database ? PGC_S_DATABASE : PGC_S_GLOBAL);

    if (is_null || (for_database && scope->setdatabase != MyDatabaseId) ||
        (for_role && scope->setrole != GetAuthenticatedUserId()))
        return;

    ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(list), 0, NULL);

    while (array_iterate(iterator, &item, &is_null))
        if (!is_null)
            apply_assignment(wanted, TextDatumGetCString(item), source);
}

static void apply_catalog(const char *wanted)
{
    Relation table = table_open(DbRoleSettingRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(table, InvalidOid, false, NULL, 0, NULL);

    for (HeapTuple row; (row = systable_getnext(scan));)
        apply_row(wanted, row, RelationGetDescr(table));
    systable_endscan(scan);
    table_close(table, AccessShareLock);
}

void restore_configured_value(const char *name)
{
    /* PostgreSQL 14 loads session_preload_libraries outside any transaction. */
    bool needs_transaction = !IsTransactionState();

    if (needs_transaction)
        StartTransactionCommand();
    apply_file(name, ConfigFileName);
    apply_file(name, PG_AUTOCONF_FILENAME);
    apply_command_line(name);
    apply_catalog(name);
    if (needs_transaction)
        CommitTransactionCommand();
}
