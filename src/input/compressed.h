/* Values that stay compressed until a task needs them, so that the backend only fetches. */
#pragma once

#include "fmgr.h"

/* Brings a value into memory. It stays compressed if that is by pglz, which is the slow method. */
struct varlena *fetch_compressed(Datum value);

/* These two take such a value, and are for tasks too. The length is without the header. */
int32 decompressed_length(const struct varlena *value);
/* Returns false if the value is damaged. Detoasting it then raises the server's error. */
bool decompress(const struct varlena *value, char *out);
