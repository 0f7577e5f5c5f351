/* The codecs of the families' states, for models and for the requests of a scan. */
#pragma once

#include "core/fit/family.h"
#include "model/codec.h"

/* Whether the family cannot score without its state. Other states serve only updates. */
bool scores_by_state(const Family *family);

/* Whether the state, which may be NULL, has all that an update needs; and whether any of that is
 * apart. */
bool state_serves_updates(const Family *family, const void *state);
bool has_state_for_updates(const Family *family, const void *state);

/* Reading allocates the state, and refuses a family that has no such part. It checks no value. */
void codec_state_for_scoring(Codec *codec, const Family *family, void **state, int rank);
void codec_state_for_updates(Codec *codec, const Family *family, void **state, int rank,
                             int32 n_features);

/* The number is not for storing, since it may differ between releases. */
void codec_family(Codec *codec, const Family **family);
