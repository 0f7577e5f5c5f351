/* The format of release 0.1.0. */
#pragma once

#include "model/codec.h"

/* Covers all that follows the header. */
void codec_format_1(Codec *codec, Model *model);
