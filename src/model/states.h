/* The codecs of the families' states, for models and for the requests of a scan. */
#pragma once

#include "core/fit/family.h"
#include "model/codec.h"

/* Whether the family cannot score without its state. Other states serve only updates. */
bool scores_by_state(const Family *family);

/* Reading allocates the state, and refuses a family that has none. It checks no value. */
void codec_state(Codec *codec, const Family *family, void **state, int rank);

/* The number is not for storing, since it may differ between releases. */
void codec_family(Codec *codec, const Family **family);
