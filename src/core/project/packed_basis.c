#include "core/project/packed_basis.h"

static inline void write_value(uint8_t *out, int value_bytes, double value)
{
    if (value_bytes == sizeof(float))
        for (int i = 0; i < 4; i++)
            out[i] = (uint8_t)((FloatBits){.value = (float)value}.bits >> (24 - 8 * i));
    else
        for (int i = 0; i < 8; i++)
            out[i] = (uint8_t)((DoubleBits){.value = value}.bits >> (56 - 8 * i));
}

PackedBasis basis_pack(Runtime *runtime, const Basis *basis)
{
    const Factor factor = basis->values;
    int value_bytes = (int)real_size(basis->stored);
    uint8_t *restrict bitmap = ALLOCATE(runtime, uint8_t, bitmap_bytes(factor.count, factor.rank));
    uint8_t *restrict values =
        runtime->allocate(runtime, (size_t)factor.count * factor.rank, value_bytes);
    int64_t n_values = 0, grain = grain_for(factor.rank);
    uint64_t bit = 0;

    for (int32_t i = 0; i < factor.count; i++) {
        const double *row = factor_row(&factor, i);

        if (i % grain == 0)
            runtime->poll(runtime);
        /* No branch, as it would be wrong half of the time: the next value overwrites a zero. */
        for (int c = 0; c < factor.rank; c++, bit++) {
            write_value(values + n_values * value_bytes, value_bytes, row[c]);
            bitmap[bit / 8] |= (row[c] != 0) << bit % 8;
            n_values += row[c] != 0;
        }
    }
    return (PackedBasis){.value_bytes = value_bytes,
                         .scales = basis->scales,
                         .n_values = n_values,
                         .bitmap = bitmap,
                         .values = values};
}

Basis basis_unpack(Runtime *runtime, const PackedBasis *packed, int32_t n_features, int rank)
{
    Basis basis = {
        .values = factor_create(runtime, n_features, rank, DOUBLE),
        .scales = packed->scales,
        .stored = packed->value_bytes == sizeof(float) ? SINGLE : DOUBLE,
    };
    double *row = basis.values.values;
    int64_t next = 0, row_start = 0, n_bytes = bitmap_bytes(n_features, rank);

    for (int64_t byte = 0; byte < n_bytes; byte++) {
        if (byte % TASK_WORK == 0)
            runtime->poll(runtime);
        for (unsigned rest = packed->bitmap[byte]; rest; rest &= rest - 1) {
            int64_t bit = byte * 8 + __builtin_ctz(rest);

            for (; bit >= row_start + rank; row_start += rank)
                row += basis.values.stride;
            row[bit - row_start] = packed_value(packed, next++);
        }
    }
    return basis;
}
