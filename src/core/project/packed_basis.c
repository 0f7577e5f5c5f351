#include "postgres.h"

#include "port/pg_bswap.h"

#include "core/project/packed_basis.h"

static inline void write_value(uint8 *out, int value_bytes, double value)
{
    union {
        float real;
        uint32 bits;
    } narrow = {.real = (float)value};
    union {
        double real;
        uint64 bits;
    } wide = {.real = value};

    narrow.bits = pg_hton32(narrow.bits);
    wide.bits = pg_hton64(wide.bits);
    if (value_bytes == sizeof(float))
        memcpy(out, &narrow, sizeof(narrow));
    else
        memcpy(out, &wide, sizeof(wide));
}

double packed_value(const PackedBasis *packed, int64 i)
{
    if (packed->value_bytes == sizeof(float)) {
        union {
            uint32 bits;
            float real;
        } narrow;

        memcpy(&narrow, packed->values + i * sizeof(narrow), sizeof(narrow));
        narrow.bits = pg_ntoh32(narrow.bits);
        return narrow.real;
    }

    union {
        uint64 bits;
        double real;
    } wide;

    memcpy(&wide, packed->values + i * sizeof(wide), sizeof(wide));
    wide.bits = pg_ntoh64(wide.bits);
    return wide.real;
}

PackedBasis basis_pack(Runtime *runtime, const Basis *basis)
{
    const Factor factor = basis->values;
    int value_bytes = (int)real_size(basis->stored);
    uint8 *restrict bitmap = ALLOCATE(runtime, uint8, bitmap_bytes(factor.count, factor.rank));
    uint8 *restrict values =
        runtime->allocate(runtime, (size_t)factor.count * factor.rank, value_bytes);
    int64 n_values = 0, grain = grain_for(factor.rank);
    uint64 bit = 0;

    for (int32 i = 0; i < factor.count; i++) {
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
    return (PackedBasis){value_bytes, basis->scales, n_values, bitmap, values};
}

Basis basis_unpack(Runtime *runtime, const PackedBasis *packed, int32 n_features, int rank)
{
    Basis basis = {
        .values = factor_create(runtime, n_features, rank, DOUBLE),
        .scales = packed->scales,
        .stored = packed->value_bytes == sizeof(float) ? SINGLE : DOUBLE,
    };
    double *row = basis.values.values;
    int64 next = 0, row_start = 0, n_bytes = bitmap_bytes(n_features, rank);

    for (int64 byte = 0; byte < n_bytes; byte++) {
        if (byte % TASK_WORK == 0)
            runtime->poll(runtime);
        for (unsigned rest = packed->bitmap[byte]; rest; rest &= rest - 1) {
            int64 bit = byte * 8 + __builtin_ctz(rest);

            for (; bit >= row_start + rank; row_start += rank)
                row += basis.values.stride;
            row[bit - row_start] = packed_value(packed, next++);
        }
    }
    return basis;
}
