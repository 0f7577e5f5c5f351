#include "core/linalg/blocks.h"

#include <string.h>

#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"
#include "core/linalg/matching.h"

/* Multiply-adds in one block's product: some milliseconds, since it cannot be cancelled. */
#define SPARSE_BLOCK_WORK (INT64_C(1) << 22)
#define DENSE_BLOCK_WORK (INT64_C(1) << 28)

/* Enough blocks to share out, each still large enough for BLAS. */
#define WANTED_DENSE_BLOCKS 4
#define BLOCK_UNIT 32
#define CACHED_VALUES (1 << 17)

struct Blocks {
    Runtime *runtime;
    const Operand *operand;
    int32_t *starts[2]; /* by Side: each block's first item, then the count */
    int32_t n_blocks[2];
    int buffer_rows;
    Factor buffers; /* by worker: products, then scratch */
    GramSum *gram_sum;
};

/* Dense blocks are of equal size, and their number is a multiple that shares out well. */
static int32_t dense_block_end(const Operand *operand, Side side, int32_t first, int stride)
{
    int64_t count = operand->count[side], depth = operand->count[!side];
    int64_t blocks = round_up(divide_up(count, MAX_BLOCK_ITEMS), WANTED_DENSE_BLOCKS);
    int64_t items = round_up(divide_up(count, blocks), BLOCK_UNIT / 2);

    items = smaller(items, round_up(DENSE_BLOCK_WORK / (depth * stride) + 1, BLOCK_UNIT / 2));
    return (int32_t)smaller(count, first + items);
}

/* Sparse blocks hold about equal work, however unequal their items are. */
static int32_t sparse_block_end(const Operand *operand, Side side, int32_t first, int stride)
{
    const int64_t *offsets = operand->lines[side].offsets;
    int64_t limit = smaller(operand->count[side], (int64_t)first + MAX_BLOCK_ITEMS);
    int32_t end = first + 1;

    while (end < limit) {
        int64_t work = (offsets[end] - offsets[first]) * stride;

        /* Prefer to end where a sweep's tile does. */
        if (work > ((end - first) % BLOCK_UNIT == 0 ? 1 : 8) * SPARSE_BLOCK_WORK)
            break;
        end++;
    }
    return end;
}

/* Returns the number of blocks, and writes their bounds if starts is given. */
static int32_t cut_blocks(const Operand *operand, Side side, int stride, int32_t *starts)
{
    int32_t n_blocks = 0;

    for (int32_t first = 0; first < operand->count[side];) {
        first = operand_is_sparse(operand) ? sparse_block_end(operand, side, first, stride)
                                           : dense_block_end(operand, side, first, stride);
        n_blocks++;
        if (starts)
            starts[n_blocks] = first;
    }
    return n_blocks;
}

Blocks *blocks_create(Runtime *runtime, const Operand *operand, int rank)
{
    Blocks *blocks = ALLOCATE(runtime, Blocks, 1);
    int stride = padded_rank(rank, operand->precision);
    int64_t items = larger(operand->count[FEATURES], operand->count[SAMPLES]);

    blocks->runtime = runtime;
    blocks->operand = operand;
    for (Side side = FEATURES; side <= SAMPLES; side++) {
        blocks->n_blocks[side] = cut_blocks(operand, side, stride, NULL);
        blocks->starts[side] = ALLOCATE(runtime, int32_t, blocks->n_blocks[side] + 1);
        cut_blocks(operand, side, stride, blocks->starts[side]);
    }
    blocks->buffer_rows = (int)larger(SWEEP_SCRATCH_ROWS, smaller(items, MAX_BLOCK_ITEMS));
    blocks->buffers = factor_create(runtime, 2 * blocks->buffer_rows * runtime->workers, rank,
                                    operand->precision);
    blocks->gram_sum = gram_sum_create(runtime, rank, operand->precision,
                                       larger(blocks->n_blocks[0], blocks->n_blocks[1]));
    return blocks;
}

void blocks_release(Blocks *blocks)
{
    Runtime *runtime = blocks->runtime;

    RELEASE(runtime, blocks->starts[FEATURES]);
    RELEASE(runtime, blocks->starts[SAMPLES]);
    factor_release(runtime, &blocks->buffers);
    gram_sum_release(blocks->gram_sum);
    RELEASE(runtime, blocks);
}

typedef struct RunningUpdate {
    const Blocks *blocks;
    const BlockUpdate *step;
} RunningUpdate;

static double run_block(void *argument, int64_t number, int worker, void *partial_gram)
{
    const Blocks *blocks = ((const RunningUpdate *)argument)->blocks;
    const BlockUpdate *step = ((const RunningUpdate *)argument)->step;
    const Kernels *kernels = &blocks->runtime->kernels[blocks->operand->precision];
    const int32_t *starts = blocks->starts[step->side];
    int64_t buffer = 2 * (int64_t)worker * blocks->buffer_rows;
    ItemBlock block = {
        .first = starts[number],
        .count = starts[number + 1] - starts[number],
        .worker = worker,
        .products = factor_row(&blocks->buffers, buffer),
        .scratch = factor_row(&blocks->buffers, buffer + blocks->buffer_rows),
    };
    unsigned mode = denormals_flush();
    double sum = 0;

    if (step->other)
        operand_multiply(blocks->runtime, blocks->operand, step->side, block.first, block.count,
                         step->narrow ? &step->narrow[!step->side] : step->other, block.products);
    if (step->update)
        sum = step->update(step->argument, &block);
    if (step->result && step->narrow) {
        kernels->narrow(step->result, block.first, block.count, block.products,
                        &step->narrow[step->side]);
        kernels->gram(&blocks->buffers, buffer, block.count, partial_gram);
    } else if (step->result) {
        kernels->gram(step->result, block.first, block.count, partial_gram);
    }
    denormals_restore(mode);
    return sum;
}

double blocks_run(Blocks *blocks, const BlockUpdate *step)
{
    const Factor *thin = &blocks->operand->thin[!step->side];
    BlockUpdate own = *step;
    Factor reduced = {0};

    if (thin->values && step->other) {
        reduced = cross_gram(blocks->runtime, thin, step->other);
        factor_convert(blocks->runtime, &reduced, thin->precision);
        own.other = &reduced;
    }

    double sum = gram_sum_run(blocks->gram_sum, blocks->n_blocks[step->side], run_block,
                              &(RunningUpdate){blocks, &own}, step->result ? step->gram : NULL);

    factor_release(blocks->runtime, &reduced);
    return sum;
}

static double keep_products(void *argument, const ItemBlock *block)
{
    const Factor *out = argument;

    memcpy(factor_row(out, block->first), block->products,
           real_size(out->precision) * block->count * out->stride);
    return 0;
}

void blocks_multiply(Blocks *blocks, Side side, const Factor *other, const Factor *out)
{
    (void)blocks_run(blocks, &(BlockUpdate){side, other, keep_products, (Factor *)out});
}

double block_overlap(const ItemBlock *block, const Factor *factor)
{
    enum { LANES = CACHE_LINE / sizeof(double) };
    const double *products = block->products, *x = factor_row(factor, block->first);
    double sums[LANES] = {0}, overlap = 0;

    for (int i = 0; i < block->count * factor->stride; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += x[i + lane] * products[i + lane];
    for (int lane = 0; lane < LANES; lane++)
        overlap += sums[lane];
    return overlap;
}

void rows_times_square(const Runtime *runtime, const void *rows, int count, const Factor *square,
                       void *out)
{
    const void *left[MAX_BLOCK_ITEMS];

    for (int r = 0; r < count; r++)
        left[r] = (const char *)rows + (size_t)r * square->stride * real_size(square->precision);
    runtime->kernels[square->precision].dense_product(&(DenseProduct){
        .left = left,
        .rows = count,
        .depth = square->rank,
        .right = square->values,
        .out = out,
        .width = square->stride,
        .stride = square->stride,
    });
}

/* Rows of one cache line get no shorter, and small factors stay in the cache as they are. */
bool gains_by_narrow_rows(const Operand *operand, int rank)
{
    return operand_is_sparse(operand) && operand->precision == SINGLE && rank > NARROW_WORDS &&
           ((int64_t)operand->count[FEATURES] + operand->count[SAMPLES]) * rank > CACHED_VALUES;
}

Factor *narrow_copies_create(Runtime *runtime, const Operand *operand, int rank)
{
    Factor *copies = ALLOCATE(runtime, Factor, 2);

    assert(operand_is_sparse(operand) && operand->precision == SINGLE);
    for (Side side = FEATURES; side <= SAMPLES; side++) {
        copies[side] = factor_create(runtime, operand->count[side],
                                     narrow_stride(padded_rank(rank, SINGLE)), SINGLE);
        copies[side].rank = rank;
        copies[side].is_narrow = true;
    }
    return copies;
}

void narrow_copies_release(Runtime *runtime, Factor *copies)
{
    for (Side side = FEATURES; copies && side <= SAMPLES; side++)
        factor_release(runtime, &copies[side]);
    RELEASE(runtime, copies);
}
