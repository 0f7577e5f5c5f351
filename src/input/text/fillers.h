/*
 * Words that say nothing of a topic, but that PostgreSQL's short stop lists let through. Without
 * these lists, they gather in a topic of their own.
 */
#pragma once

/* Spellings, separated by spaces, for one of PostgreSQL's own dictionaries; or NULL. */
const char *fillers_for(const char *dictionary);
