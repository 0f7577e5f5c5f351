/*
 * The locks of named models. Readers take ACCESS SHARE. A writer takes the lock of a new name if it
 * needs one, then SHARE UPDATE EXCLUSIVE on the table, and never a stronger one: so writers queue
 * up, and readers pass them. Only dropping shuts readers out, and it holds nothing while it waits.
 */
#pragma once

#include "catalog/table.h"

/* These check ownership. */
NamedModel named_open_to_write(Oid table);
NamedModel named_open_to_drop(Oid table);

/* Where a name would put a new table, and what is there now, if anything. */
typedef struct NewName {
    const char *qualified;
    Oid existing;
} NewName;

/* With search_path, a table that the name already stands for comes first. */
NewName named_parse(const char *name, bool search_path);

/* Opens the model of this name to write. If there is none, or no longer, the name is reserved. */
NewName named_open_or_reserve(const char *name, bool search_path, NamedModel *named);
