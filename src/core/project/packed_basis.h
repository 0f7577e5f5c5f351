/* The stored form of a basis: a bit for each weight, and the values of those that are not zero. */
#ifndef NNMF_PACKED_BASIS_H
#define NNMF_PACKED_BASIS_H

#include "core/project/basis.h"

typedef struct PackedBasis {
    int32 value_bytes; /* 4 or 8 */
    double *scales;    /* by component */
    int64 n_values;
    const uint8 *bitmap; /* feature by feature, lowest bit first */
    const uint8 *values; /* big-endian IEEE 754 */
} PackedBasis;

static inline int64 bitmap_bytes(int32 n_features, int rank)
{
    return ((int64)n_features * rank + 7) / 8;
}

PackedBasis basis_pack(Runtime *runtime, const Basis *basis);

/* The bitmap must have at most n_values bits set. The result shares the scales. */
Basis basis_unpack(Runtime *runtime, const PackedBasis *packed, int32 n_features, int rank);

double packed_value(const PackedBasis *packed, int64 i);

#endif
