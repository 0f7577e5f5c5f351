#include "core/linalg/blocks.h"

#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"

/* Multiply-adds in one block's product: some milliseconds, since it cannot be cancelled. */
#define SPARSE_BLOCK_WORK (INT64_C(1) << 22)
#define DENSE_BLOCK_WORK (INT64_C(1) << 28)

/* Enough blocks to share out, each still large enough for BLAS. */
#define WANTED_DENSE_BLOCKS 4
#define BLOCK_UNIT 32

struct Passes {
    Runtime *runtime;
    const Operand *operand;
    int32_t *starts[2]; /* by Side: each block's first item, then the count */
    int32_t n_blocks[2];
    int buffer_rows;
    Factor buffers; /* by worker: products, then scratch */
    GramSum *gram_sum;
};

static int32_t dense_block_end(const Operand *operand, Side side, int32_t first, int stride)
{
    int64_t count = operand->count[side], depth = operand->count[!side];
    int64_t blocks = round_up(divide_up(count, MAX_BLOCK_ITEMS), WANTED_DENSE_BLOCKS);
    int64_t items = round_up(divide_up(count, blocks), BLOCK_UNIT / 2);

    items = smaller(items, round_up(DENSE_BLOCK_WORK / (depth * stride) + 1, BLOCK_UNIT / 2));
    return (int32_t)smaller(count, first + items);
}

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
        first = operand->dense.values ? dense_block_end(operand, side, first, stride)
                                      : sparse_block_end(operand, side, first, stride);
        n_blocks++;
        if (starts)
            starts[n_blocks] = first;
    }
    return n_blocks;
}

Passes *passes_create(Runtime *runtime, const Operand *operand, int rank)
{
    Passes *passes = ALLOCATE(runtime, Passes, 1);
    int stride = padded_rank(rank, operand->precision);
    int64_t items = larger(operand->count[FEATURES], operand->count[SAMPLES]);

    passes->runtime = runtime;
    passes->operand = operand;
    for (Side side = FEATURES; side <= SAMPLES; side++) {
        passes->n_blocks[side] = cut_blocks(operand, side, stride, NULL);
        passes->starts[side] = ALLOCATE(runtime, int32_t, passes->n_blocks[side] + 1);
        cut_blocks(operand, side, stride, passes->starts[side]);
    }
    passes->buffer_rows = (int)larger(SWEEP_SCRATCH_ROWS, smaller(items, MAX_BLOCK_ITEMS));
    passes->buffers = factor_create(runtime, 2 * passes->buffer_rows * runtime->workers, rank,
                                    operand->precision);
    passes->gram_sum = gram_sum_create(runtime, rank, operand->precision,
                                       larger(passes->n_blocks[0], passes->n_blocks[1]));
    return passes;
}

void passes_release(Passes *passes)
{
    Runtime *runtime = passes->runtime;

    RELEASE(runtime, passes->starts[FEATURES]);
    RELEASE(runtime, passes->starts[SAMPLES]);
    factor_release(runtime, &passes->buffers);
    gram_sum_release(passes->gram_sum);
    RELEASE(runtime, passes);
}

typedef struct RunningPass {
    const Passes *passes;
    const Pass *pass;
} RunningPass;

static double run_block(void *argument, int64_t number, int worker, void *partial_gram)
{
    const Passes *passes = ((const RunningPass *)argument)->passes;
    const Pass *pass = ((const RunningPass *)argument)->pass;
    const int32_t *starts = passes->starts[pass->side];
    int64_t buffer = 2 * (int64_t)worker * passes->buffer_rows;
    ItemBlock block = {
        .first = starts[number],
        .count = starts[number + 1] - starts[number],
        .worker = worker,
        .products = factor_row(&passes->buffers, buffer),
        .scratch = factor_row(&passes->buffers, buffer + passes->buffer_rows),
    };
    unsigned mode = denormals_flush();
    double sum = 0;

    if (pass->other)
        operand_multiply(passes->runtime, passes->operand, pass->side, block.first, block.count,
                         pass->other, block.products);
    if (pass->update)
        sum = pass->update(pass->argument, &block);
    if (pass->result)
        passes->runtime->kernels[passes->operand->precision].gram(pass->result, block.first,
                                                                  block.count, partial_gram);
    denormals_restore(mode);
    return sum;
}

double passes_run(Passes *passes, const Pass *pass)
{
    return gram_sum_run(passes->gram_sum, passes->n_blocks[pass->side], run_block,
                        &(RunningPass){passes, pass}, pass->result ? pass->gram : NULL);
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
