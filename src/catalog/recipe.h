/* A named model's settings: how its next version is made. */
#pragma once

#include "train/arguments.h"

#define DEFAULT_KEEP_VERSIONS 3

/* So many of the server's settings decide which rows a source's text stands for. */
#define N_SOURCE_SETTINGS 11

typedef struct Recipe {
    const char *source; /* NULL for a model that was only saved */
    const char *search_path;
    const char *settings[N_SOURCE_SETTINGS]; /* NULL where it is not known */
    FitArguments fit;
    int32 keep_versions;
    List *candidates;    /* the numbers of the versions that have never been active, ascending */
    int32 last_outdated; /* the active version has learned something since those up to this were
                            made */
    int32 replaced;      /* some bits of the stamp of the first fit that was last replaced, or 0 */
} Recipe;

char *recipe_to_json(const Recipe *recipe);
Recipe recipe_from_jsonb(Jsonb *object);

/* Gives the recipe this source, under the session's search path and settings. */
void recipe_set_source(Recipe *recipe, const char *source);

/* Until the current GUC nest level ends. */
void recipe_apply_settings(const Recipe *recipe);

/*
 * Checks that the source is lasting and suits the other settings, and fills in the method. It
 * resolves the source under the current search path, and does not run it.
 */
Source *recipe_prepare(Job *job, Recipe *recipe);
