/* The stored form of a basis: a bit for each weight, and the values of those that are not zero. */
#pragma once

#include "core/project/basis.h"

typedef struct PackedBasis {
    int32_t value_bytes; /* 4 or 8 */
    double *scales;      /* by component */
    int64_t n_values;
    const uint8_t *bitmap; /* feature by feature, lowest bit first */
    const uint8_t *values; /* big-endian IEEE 754 */
} PackedBasis;

static inline int64_t bitmap_bytes(int32_t n_features, int rank)
{
    return ((int64_t)n_features * rank + 7) / 8;
}

PackedBasis basis_pack(Runtime *runtime, const Basis *basis);

/* The bitmap must have at most n_values bits set. The result shares the scales. */
Basis basis_unpack(Runtime *runtime, const PackedBasis *packed, int32_t n_features, int rank);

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
