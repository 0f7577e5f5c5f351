/* A named model's settings: how its next version is made. */
#pragma once

#include "train/arguments.h"

#define DEFAULT_KEEP_VERSIONS 3

typedef struct Recipe {
    const char *source; /* NULL for a model that was only saved */
    const char *search_path;
    FitArguments fit;
    int32 keep_versions;
} Recipe;

char *recipe_to_json(const Recipe *recipe);
Recipe recipe_from_jsonb(Jsonb *object);

/* Gives the recipe this source, under the session's search path. */
void recipe_set_source(Recipe *recipe, const char *source);

/*
 * Checks that the source is lasting and suits the other settings, and fills in the method. It
 * resolves the source under the current search path, and does not run it.
 */
Source *recipe_prepare(Job *job, Recipe *recipe);
