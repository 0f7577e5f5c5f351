#include "postgres.h"

#include "catalog/locking.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"
#include "utils/timestamp.h"

#include "host/settings.h"
#include "util/names.h"

/* The longest that readers queue behind a drop, in milliseconds. */
#define TURN 50

/* Locks the table and checks its ownership. It returns false if the table is gone. */
static bool open_as_owner(Oid table, LOCKMODE lock, NamedModel *named)
{
    if (!named_try_open(table, lock, named)) {
        if (get_rel_name(table))
            named_refuse(table);
        return false;
    }
    if (!has_privs_of_role(GetUserId(), named->owner))
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("must be owner of named model %s", named->name),
                errhint("It belongs to the role \"%s\".", GetUserNameFromId(named->owner, false)));
    return true;
}

/* Ownership is checked before the real lock too, so that strangers cannot hold others up. */
static bool may_change(Oid table, NamedModel *named)
{
    PreventCommandIfReadOnly("a change to a named model");
    if (!open_as_owner(table, AccessShareLock, named))
        return false;
    UnlockRelationOid(table, AccessShareLock);
    return true;
}

static bool try_open_to_write(Oid table, NamedModel *named)
{
    return may_change(table, named) && open_as_owner(table, ShareUpdateExclusiveLock, named);
}

NamedModel named_open_to_write(Oid table)
{
    NamedModel named = {0};

    if (!try_open_to_write(table, &named))
        named_refuse(table);
    return named;
}

/* Only a place in the queue gets past a steady stream of readers, but it must not be kept for long.
 */
static bool lock_within_turn(Oid table, int turn)
{
    MemoryContext caller = CurrentMemoryContext;
    ResourceOwner owner = CurrentResourceOwner;
    volatile bool is_locked = false;

    BeginInternalSubTransaction(NULL);
    PG_TRY();
    {
        set_for_now("lock_timeout", psprintf("%d", turn));
        LockRelationOid(table, AccessExclusiveLock);
        CHECK_FOR_INTERRUPTS();
        ReleaseCurrentSubTransaction();
        is_locked = true;
    }
    PG_CATCH();
    {
        MemoryContextSwitchTo(caller);

        ErrorData *error = CopyErrorData();

        FlushErrorState();
        RollbackAndReleaseCurrentSubTransaction();
        CurrentResourceOwner = owner;
        if (error->sqlerrcode != ERRCODE_LOCK_NOT_AVAILABLE)
            ReThrowError(error);
    }
    PG_END_TRY();
    MemoryContextSwitchTo(caller);
    CurrentResourceOwner = owner;
    return is_locked;
}

NamedModel named_open_to_drop(Oid table)
{
    NamedModel named = {0};
    LOCKTAG tag;
    TimestampTz start = GetCurrentTimestamp();

    if (!may_change(table, &named))
        named_refuse(table);
    SET_LOCKTAG_RELATION(tag, MyDatabaseId, table);
    for (;;) {

        WaitForLockers(tag, AccessExclusiveLock, false);
        if (lock_within_turn(table, LockTimeout > 0 ? Min(TURN, LockTimeout) : TURN))
            break;
        if (LockTimeout > 0 &&
            TimestampDifferenceExceeds(start, GetCurrentTimestamp(), LockTimeout))
            ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
                    errmsg("named model %s was in use for longer than lock_timeout", named.name),
                    errhint("Try again when fewer transactions read it."));
    }
    if (!open_as_owner(table, AccessExclusiveLock, &named))
        named_refuse(table);
    return named;
}

NewName named_parse(const char *name, bool search_path)
{
    List *parts = parse_qualified_name(name, 2);

    if (parts == NIL || *strVal(llast(parts)) == '\0')
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("invalid name for a model: \"%s\"", name),
                errhint("Write it as a table's name in SQL: topics, or reports.\"Topics 2\"."));

    RangeVar *parsed = makeRangeVarFromNameList(parts);
    Oid visible = search_path ? RangeVarGetRelid(parsed, NoLock, true) : InvalidOid;
    Oid schema =
        OidIsValid(visible) ? get_rel_namespace(visible) : RangeVarGetCreationNamespace(parsed);

    if (isAnyTempNamespace(schema))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("a named model cannot be temporary"),
                errhint("Keep the value of nnmf.fit() in a temporary table instead."));

    NewName found = {quote_qualified_identifier(get_namespace_name(schema), parsed->relname),
                     get_relname_relid(parsed->relname, schema)};
    uint16 key = 1 + string_hash(parsed->relname, NAMEDATALEN) % PG_UINT16_MAX;

    if (OidIsValid(found.existing))
        return found;

    /* Two sessions that would create one name queue up, and the second finds it. */
    LockDatabaseObject(NamespaceRelationId, schema, key, ExclusiveLock);
    found.existing = get_relname_relid(parsed->relname, schema);
    if (OidIsValid(found.existing))
        UnlockDatabaseObject(NamespaceRelationId, schema, key, ExclusiveLock);
    return found;
}

NewName named_open_or_reserve(const char *name, bool search_path, NamedModel *named)
{
    for (;;) {
        NewName found = named_parse(name, search_path);

        if (!OidIsValid(found.existing) || try_open_to_write(found.existing, named))
            return found;
    }
}
