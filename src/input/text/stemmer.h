/* A text search configuration's dictionaries, asked about one word at a time. */
#pragma once

#include "nodes/pg_list.h"

#include "core/runtime.h"

typedef struct Stemmer Stemmer;

/* The qualified name of the configuration that a user's name stands for. */
const char *language_qualify(const char *name);

Stemmer *stemmer_create(Runtime *runtime, const char *qualified_language);

bool stemmer_is_filler(const Stemmer *stemmer, const char *word);

/* The word's lexemes, as palloc'd UTF-8 strings like the word itself; NIL for a stop word. */
List *stemmer_lexemes(const Stemmer *stemmer, const char *word);

/* Rises whenever a configuration or dictionary may have changed. */
uint64 stemmer_generation(void);
