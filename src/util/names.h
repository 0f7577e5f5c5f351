/* Names as users type them, and the errors about them. */
#pragma once

#include "nodes/pg_list.h"

/* Returns the parts as String nodes, or NIL where PostgreSQL's own parser would raise an error. */
List *parse_qualified_name(const char *name, int most_parts);

/* Returns the candidate that the name is probably a slip for, or NULL. */
const char *nearest_name(const char *name, const char *const *candidates, int count);

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/*
 * Returns the position of a name among choices that end in NULL, whatever its case. An unknown name
 * raises an error that lists them.
 */
int choice_by_name(const char *what, const char *const *choices, const char *name);
/* Spells the choices for a message, as in: "a", "b" or "c". */
char *list_choices(const char *const *choices);

/* Raises the error for two things that are each valid, but not together. */
void refuse_together(const char *one, const char *other, const char *hint);
