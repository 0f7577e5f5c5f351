/* Which of the server's built-in languages some documents are in, by their function words. */
#pragma once

#include "input/text/lines.h"

#define ENGLISH "pg_catalog.english"

/* Sets the language, unless the rules have one, and the others that are common. Boilerplate has no
 * say. */
void find_languages(Runtime *runtime, const Lines *lines, TextRules *rules);

/* Adds a built-in language's stop words and fillers. Returns false if the database cannot hold its
 * stop list. */
bool add_function_words(Interner *words, const char *language, int reader);
