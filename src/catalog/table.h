/*
 * The table that a named model is. Its recipe is the argument of a CHECK constraint: only the owner
 * can change that, every dump has it, and it depends on nothing that the source reads.
 */
#pragma once

#include "storage/lockdefs.h"

#include "catalog/recipe.h"

typedef struct NamedModel {
    Oid table, owner;
    const char *name; /* qualified and quoted */
    Recipe recipe;
} NamedModel;

/* Locks the table. False if it is gone, or is no named model. */
bool named_try_open(Oid table, LOCKMODE lock, NamedModel *named);

NamedModel named_open_to_read(Oid table);

/* Checks ownership. Writers then queue up, while readers go on. */
NamedModel named_open_to_write(Oid table);

/* Also locks readers out. */
NamedModel named_open_to_alter(Oid table);

/* The error for a table that is gone, or is no named model. */
void named_refuse(Oid table);

Oid model_type(void);

/* The owner can alter the table, so its columns are checked before a value is trusted. */
bool has_version_columns(TupleDesc columns);

/* Where a name would put a new table, and what is there now, if anything. */
typedef struct NewName {
    const char *qualified;
    Oid existing;
} NewName;

/* With search_path, a table that the name already stands for comes first. */
NewName named_parse(const char *name, bool search_path);

NamedModel named_create(NewName name, const Recipe *recipe);

/* Blocks readers until the transaction ends, unless nothing changes. */
void named_store_recipe(const NamedModel *named, const Recipe *recipe);

void named_drop(const NamedModel *named);

/* The caller's state while code runs as a model's owner, in a security-restricted operation. */
typedef struct Impersonation {
    Oid caller;
    int security_context, settings_level;
} Impersonation;

/* An error undoes this too. */
Impersonation become_owner(const NamedModel *named, const char *search_path);
void become_caller(Impersonation impersonation);
