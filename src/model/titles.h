/* What users call each component: its name, its stored title, or else its top features. */
#pragma once

#include "nodes/pg_list.h"

#include "model/model.h"
#include "util/interner.h"

/* A title has two phrases, and more if it needs them for so many words or to differ from another.
 */
#define TITLE_WORDS 3
#define MOST_TITLE_PHRASES 4
#define TITLE_JOINT ", "

/* The spellings of a component's top features. */
List *top_spellings(Runtime *runtime, Unpacked owner, int component, int32 most);

/* Joins phrases up to so many words, and more for as long as the result is taken. There must be
 * one. */
const char *join_phrases(const Interner *taken, const List *phrases, int fewest_words);

bool titles_need_basis(const Model *model);

/* A title for each component in sight. No two are equal. */
const char **component_titles(Runtime *runtime, Unpacked owner);
