/*
 * Words that say nothing of a topic, but that PostgreSQL's short stop lists let through. Without
 * these lists, they gather in a topic of their own. All of them are model-written.
 */
#pragma once

#include "util/interner.h"

/* Adds those that a version of the reader has for the dictionary with this qualified name. */
void add_fillers(Interner *fillers, const char *dictionary, int version);

/* For Chinese and Japanese, which have no configuration but are known by their scripts. */
bool is_function_word(Span word);

/* Whether this function word of another language means something in English, as "die" and "war" do.
 */
bool is_also_english(Span word);
