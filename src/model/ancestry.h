/* Which models a model was made from, so that a named model can tell whether it is out of date. */
#pragma once

#include "model/codec.h"

/* A stamp is the first bytes of a model's digest. No model can hold its own, so 0 stands for that.
 */
typedef int64 Stamp;

/* How a model was made from its parent. A name counts as an edit if seed words go by it. */
typedef enum Step { STEP_FIT, STEP_REFRESH, STEP_UPDATE, STEP_NAME, STEP_EDIT } Step;

/* All zero is the ancestry of a first fit. */
typedef struct Ancestry {
    Stamp first_fit, last_fit, last_edit;
    Stamp last_given; /* the last fit whose arguments a caller gave, and not a named model */
    int32 count;
    Stamp *parents; /* the latest first; the oldest are forgotten */
} Ancestry;

/* The ancestry with the model's own stamp in the place of each 0, and as the first of the parents.
 */
Ancestry ancestry_including(Runtime *runtime, Ancestry ancestry, Stamp own);

/* The ancestry of a model that is made by this step, from the result of ancestry_including. */
Ancestry ancestry_after(Ancestry ancestry, Step step);

bool ancestry_has(const Ancestry *ancestry, Stamp stamp);

void codec_ancestry(Codec *codec, Ancestry *ancestry);
