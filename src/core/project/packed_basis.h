/* The stored form of a basis: a bit for each weight, and the values of those that are not zero. */
#pragma once

#include "core/project/basis.h"

typedef struct PackedBasis {
    int32_t n_rows, rank;
    int32_t value_bytes; /* 4 or 8 */
    double *scales;      /* by component */
    int64_t n_values;
    const uint8_t *bitmap; /* row by row, lowest bit first */
    const uint8_t *values; /* big-endian IEEE 754 */
    uint32_t *row_starts;  /* in values; worked out from the bitmap, and never stored */

} PackedBasis;

static inline int64_t bitmap_bytes(const PackedBasis *packed)
{
    return ((int64_t)packed->n_rows * packed->rank + 7) / 8;
}

/* The result shares nothing with the basis, which may then be released. */
PackedBasis basis_pack(Runtime *runtime, const Basis *basis);

/* Sets row_starts, and returns how many weights the bitmap has. Unpacking trusts that number. */
int64_t packed_find_rows(Runtime *runtime, PackedBasis *packed);

/* Writes the values that are not zero. The rest of out stays as it is. */
void packed_row(const PackedBasis *packed, int32_t row, double *out);

/*
 * Starts to fetch a sample's rows. Unpacking branches on each bit, so it would wait for each in
 * turn.
 */
void packed_prefetch_rows(const PackedBasis *packed, const Entry *entries, int32_t count);

/* The unpacked basis shares the scales of the packed one. */
Basis basis_unpack(Runtime *runtime, const PackedBasis *packed);

/* Gives the bits that gram_of would for the unpacked values, but unpacks only a block at a time. */
Factor packed_gram(Runtime *runtime, const PackedBasis *packed);

static inline uint32_t read_big_endian(const uint8_t *in)
{
    return (uint32_t)in[0] << 24 | (uint32_t)in[1] << 16 | (uint32_t)in[2] << 8 | in[3];
}

static inline double packed_value(const PackedBasis *packed, int64_t i)
{
    const uint8_t *in = packed->values + i * packed->value_bytes;

    if (packed->value_bytes == sizeof(float))
        return (FloatBits){read_big_endian(in)}.value;
    return (DoubleBits){(uint64_t)read_big_endian(in) << 32 | read_big_endian(in + 4)}.value;
}
