#include "core/project/packed_basis.h"

#include <string.h>

#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"

static inline void write_value(uint8_t *out, int value_bytes, double value)
{
    if (value_bytes == sizeof(float))
        for (int i = 0; i < 4; i++)
            out[i] = (uint8_t)((FloatBits){.value = (float)value}.bits >> (24 - 8 * i));
    else
        for (int i = 0; i < 8; i++)
            out[i] = (uint8_t)((DoubleBits){.value = value}.bits >> (56 - 8 * i));
}

/* As many bits as eight bytes are sure to hold, wherever in a byte they start. */
#define RUN_BITS 56

/* The bits of a row's components from the first on, up to a run of them. */
static inline uint64_t row_bits(const PackedBasis *packed, int32_t row, int first)
{
    uint64_t start = (uint64_t)row * packed->rank + first, bits = 0;
    int64_t count = smaller(RUN_BITS, packed->rank - first);

    for (uint64_t i = 0; 8 * i < start % 8 + count; i++)
        bits |= (uint64_t)packed->bitmap[start / 8 + i] << 8 * i;
    return bits >> start % 8 & ((UINT64_C(1) << count) - 1);
}

/* A task's rows are a multiple of 8, so that no two tasks write one byte of the bitmap. */
typedef struct Packing {
    Factor factor;
    PackedBasis packed;
} Packing;

/* Leaves each row's number of values where its start will be. */
static void mark_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Packing self = *(const Packing *)argument;
    uint8_t *next = (uint8_t *)self.packed.bitmap + first * self.factor.rank / 8;
    unsigned bits = 0, n_bits = 0;

    for (int64_t i = first; i < end; i++) {
        const double *row = factor_row(&self.factor, i);
        uint32_t count = 0;

        for (int c = 0; c < self.factor.rank; c++) {
            bits |= (unsigned)(row[c] != 0) << n_bits;
            count += row[c] != 0;
            if (++n_bits == 8) {
                prefetch_stream(row + c);
                *next++ = (uint8_t)bits;
                bits = n_bits = 0;
            }
        }
        self.packed.row_starts[i] = count;
    }
    if (n_bits > 0)
        *next = (uint8_t)bits;
}

static void write_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Packing self = *(const Packing *)argument;
    int size = self.packed.value_bytes;
    uint8_t *next = (uint8_t *)self.packed.values + (int64_t)self.packed.row_starts[first] * size;

    for (int64_t i = first; i < end; i++) {
        const double *row = factor_row(&self.factor, i);

        factor_prefetch(&self.factor, smaller(i + 8, end - 1));
        for (int start = 0; start < self.factor.rank; start += RUN_BITS)
            for (uint64_t rest = row_bits(&self.packed, (int32_t)i, start); rest;
                 rest &= rest - 1, next += size)
                write_value(next, size, row[start + __builtin_ctzll(rest)]);
    }
}

PackedBasis basis_pack(Runtime *runtime, const Basis *basis)
{
    const Factor factor = basis->values;
    Packing self = {factor, {factor.count, factor.rank, (int32_t)real_size(basis->stored)}};
    PackedBasis *packed = &self.packed;
    int64_t grain = round_up(grain_for(factor.rank), 8);

    packed->scales = copy_values(runtime, basis->scales, factor.rank, factor.rank);
    packed->bitmap = ALLOCATE(runtime, uint8_t, bitmap_bytes(packed));
    packed->row_starts = ALLOCATE(runtime, uint32_t, factor.count);
    runtime->parallel_for(runtime, factor.count, grain, mark_rows, &self);
    for (int32_t i = 0; i < factor.count; i++) {
        uint32_t count = packed->row_starts[i];

        packed->row_starts[i] = (uint32_t)packed->n_values;
        packed->n_values += count;
    }
    packed->values = runtime->allocate(runtime, (size_t)packed->n_values, packed->value_bytes);
    runtime->parallel_for(runtime, factor.count, grain, write_rows, &self);
    return *packed;
}

int64_t packed_find_rows(Runtime *runtime, PackedBasis *packed)
{
    int64_t n_values = 0;

    packed->row_starts = ALLOCATE(runtime, uint32_t, packed->n_rows);
    for (int32_t i = 0; i < packed->n_rows; i++) {
        if (i % TASK_WORK == 0)
            runtime->poll(runtime);
        packed->row_starts[i] = (uint32_t)n_values;
        for (int first = 0; first < packed->rank; first += RUN_BITS)
            n_values += __builtin_popcountll(row_bits(packed, i, first));
    }
    return n_values;
}

void packed_row(const PackedBasis *packed, int32_t row, double *out)
{
    const PackedBasis own = *packed;
    int64_t next = own.row_starts[row];

    assert(row >= 0 && row < own.n_rows);
    for (int first = 0; first < own.rank; first += RUN_BITS)
        for (uint64_t rest = row_bits(&own, row, first); rest; rest &= rest - 1)
            out[first + __builtin_ctzll(rest)] = packed_value(&own, next++);
}

void packed_prefetch_rows(const PackedBasis *packed, const Entry *entries, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        int64_t row = entries[i].index;

        __builtin_prefetch(packed->bitmap + row * packed->rank / 8);
        __builtin_prefetch(packed->values + (int64_t)packed->row_starts[row] * packed->value_bytes);
    }
}

typedef struct Unpacking {
    const PackedBasis *packed;
    const Factor *values;
} Unpacking;

static void unpack_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Unpacking *self = argument;

    for (int64_t i = first; i < end; i++)
        packed_row(self->packed, (int32_t)i, factor_row(self->values, i));
}

Basis basis_unpack(Runtime *runtime, const PackedBasis *packed)
{
    Basis basis = {factor_create(runtime, packed->n_rows, packed->rank, DOUBLE), packed->scales,
                   packed->value_bytes == sizeof(float) ? SINGLE : DOUBLE};

    runtime->parallel_for(runtime, packed->n_rows, grain_for(packed->rank), unpack_rows,
                          &(Unpacking){packed, &basis.values});
    return basis;
}

typedef struct PackedGram {
    const Kernels *kernels;
    const PackedBasis *packed;
    Factor blocks; /* one for each worker */
} PackedGram;

static double gram_of_block(void *argument, int64_t block, int worker, void *partial)
{
    const PackedGram *self = argument;
    int64_t own = (int64_t)worker * GRAM_BLOCK_ROWS, first = block * GRAM_BLOCK_ROWS;
    int rows = (int)smaller(GRAM_BLOCK_ROWS, self->packed->n_rows - first);

    memset(factor_row(&self->blocks, own), 0, sizeof(double) * rows * self->blocks.stride);
    for (int r = 0; r < rows; r++)
        packed_row(self->packed, (int32_t)first + r, factor_row(&self->blocks, own + r));
    self->kernels->gram(&self->blocks, own, rows, partial);
    return 0;
}

Factor packed_gram(Runtime *runtime, const PackedBasis *packed)
{
    int64_t n_blocks = divide_up(packed->n_rows, GRAM_BLOCK_ROWS);
    PackedGram self = {
        &runtime->kernels[DOUBLE], packed,
        factor_create(runtime, GRAM_BLOCK_ROWS * runtime->workers, packed->rank, DOUBLE)};
    Factor gram = factor_create_square(runtime, packed->rank, DOUBLE);
    GramSum *sum = gram_sum_create(runtime, packed->rank, DOUBLE, n_blocks);

    gram_sum_run(sum, n_blocks, gram_of_block, &self, &gram);
    gram_sum_release(sum);
    factor_release(runtime, &self.blocks);
    return gram;
}
