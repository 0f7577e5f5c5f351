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

/* The error for a table that is gone, or is no named model. */
void named_refuse(Oid table);

Oid model_type(void);

/* The owner can alter the table, so its columns are checked before a value is trusted. */
bool has_version_columns(TupleDesc columns);

/* The name is qualified and quoted. */
NamedModel named_create(const char *name, const Recipe *recipe);

/* These need the locks of locking.h. */
void named_store_recipe(NamedModel *named, const Recipe *recipe);
void named_drop(const NamedModel *named);

/* The caller's state while code runs as a model's owner, in a security-restricted operation. */
typedef struct Impersonation {
    Oid caller;
    int security_context, settings_level;
} Impersonation;

/* Takes the recipe's search path and settings, if there is one. An error undoes this too. */
Impersonation become_owner(const NamedModel *named, const Recipe *recipe);
void become_caller(Impersonation impersonation);
