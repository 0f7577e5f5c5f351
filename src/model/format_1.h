/* The format of release 0.1.0, which is read for ever and never written. */
#pragma once

#include "model/codec.h"
#include "model/model.h"

/* Reads all that follows the header. The rules are palloc'd. */
void format_1_read(Codec *codec, Model *model);

/* Takes the first bytes of a model, and returns false if they do not hold all of its summary. */
bool format_1_read_summary(Codec *codec, Model *model);
