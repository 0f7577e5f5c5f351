#pragma once

/* The constraint must be a CHECK that calls a function with one constant, and is always true. */
void replace_constraint_argument(Oid table, const char *name, Datum value);
