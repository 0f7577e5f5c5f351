/* A model whose components are being changed, with all else that is kept by component. */
#pragma once

#include "score/open_model.h"

typedef enum Fate { FATE_SHOWN, FATE_DROPPED, FATE_MERGED } Fate;

typedef struct Editing {
    Job *job;
    Unpacked old;
    /* These have room for the components that are added. */
    Basis basis;
    Component *components;
    Fate *fates;
    Factor heirs;        /* for each old component, what a score of 1 in it now comes to */
    const Dataset *rows; /* optional: samples that may be among the examples */
    Factor row_scores;   /* theirs, before the edit */
} Editing;

Editing editing_begin(OpenModel *open, int n_added);

/* Moves the components above the new rank into the gaps, and returns the value. */
Datum editing_end(const Editing *self);

/* A copy of the model's components, with room for more. */
Component *copy_components(Runtime *runtime, const Model *model, int room);

/* Makes the options seed_words and fixed say what the components do, since a refit goes by those.
 */
void store_steering(Runtime *runtime, Model *model);
