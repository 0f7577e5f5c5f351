/* The format of release 0.1.0, which is read for ever and never written. */
#pragma once

#include "model/codec.h"

/* Reads all that follows the header. The rules are palloc'd. */
void format_1_read(Codec *codec, Model *model);
