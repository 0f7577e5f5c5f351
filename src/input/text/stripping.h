/* What the parts of markup.c share. They need no server. */
#pragma once

#include "core/runtime.h"
#include "input/text/ascii.h"

#define SPACES " \t\r\n\f"
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* Text that is being rewritten in place. */
typedef struct Stripping {
    int version; /* of the reader */
    bool keeps_addresses;
    char *start, *end;
    char *in, *out; /* out never passes in */
} Stripping;

/*
 * At an "@", ":" or ".", returns the end of the e-mail address or URL that it is part of, and takes
 * back what was written of it. Returns NULL if it is part of none.
 */
char *address_end(Stripping *self);

/* At an "&", replaces the entity that it starts, if any. */
bool decode_entity(Stripping *self);
