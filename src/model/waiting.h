/*
 * Features that were counted but left out. A model keeps only short hashes of their names, so that
 * a word of one row cannot be read in it.
 */
#pragma once

#include "model/codec.h"
#include "port/pg_crc32c.h"

typedef struct Waiting {
    int32 count;
    int32 *hashes; /* ascending */
    double *sample_counts;
} Waiting;

/* Unlike the server's hash functions, this gives the same on every platform. */
static inline int32 waiting_hash(const char *name)
{
    pg_crc32c crc;

    INIT_CRC32C(crc);
    COMP_CRC32C(crc, name, strlen(name));
    FIN_CRC32C(crc);
    return (int32)crc;
}

/* Puts the features in order. Of those with one hash, the commonest stays. */
void waiting_sort(Runtime *runtime, Waiting *waiting);

/* The place of the feature with this name, or NOT_FOUND. */
int32 waiting_find(const Waiting *waiting, const char *name);

void codec_waiting(Codec *codec, Waiting *waiting);

/* Reads them as release 0.2.0 stored them, by name. */
void read_waiting_names(Codec *codec, Waiting *waiting);
