/* A model whose components are being changed, with all else that is kept by component. */
#pragma once

#include "score/open_model.h"
#include "train/options/options.h"

/* What users have said of a component. */
typedef struct Marks {
    const char *name;
    bool is_fixed, is_seeded;
    Strings seeds;
} Marks;

Marks *read_marks(Runtime *runtime, const Model *model, int room);

/* Sets the names, and rewrites the options if the seeds or the fixed numbers may have changed. */
void write_marks(Runtime *runtime, Model *model, const Marks *marks);

typedef struct Rebuilding {
    Runtime *runtime;
    const Model *model;

    /* These have room for the components that are added. */
    Basis basis;
    Marks *marks;
    double *shares;
    bool *is_gone;
    Factor heirs; /* for each of the model's components, what a score of 1 in it now comes to */
} Rebuilding;

Rebuilding rebuilding_begin(OpenModel *open, int n_added);

/* Moves the components above the new rank into the gaps, and returns the value. */
Datum rebuilding_end(const Rebuilding *self);
