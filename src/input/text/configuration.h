/* Text search configurations in the catalog. */
#pragma once

#include "core/runtime.h"
#include "model/rules.h"

/* Turns the name that a user gave into the qualified one, and copies a configuration of theirs. */
void configuration_resolve(Runtime *runtime, TextRules *text);

typedef struct Configuration {
    bool has_own_parser;
    int32 count;
    DictionaryDefinition *definitions;
    Oid *dictionaries; /* InvalidOid where the catalog has none with that definition */
} Configuration;

/* A model that has a copy reads by it. This needs no right on a schema, just as to_tsvector() needs
 * none once it has the OID. */
Configuration configuration_of(Runtime *runtime, const TextRules *text);

/* Returns the row of pg_ts_template, or NULL. */
struct FormData_pg_ts_template *find_template(const char *qualified_name);

/* Rises whenever a configuration or dictionary may have changed. */
uint64 configuration_generation(void);
