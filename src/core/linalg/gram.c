#include "core/linalg/gram.h"

#include <math.h>
#include <string.h>

#include "core/kernels/kernels.h"

/* Blocks run in waves, each block into a slot of its own; this bounds the slots' memory. */
#define WAVE_BYTES (INT64_C(4) << 20)

struct GramSum {
    Runtime *runtime;
    int64_t n_slots;
    Factor slots; /* rank rows each */
    double *numbers;

    /* The running wave. */
    GramPart part;
    void *argument;
    int64_t first_block, n_blocks;
    const Factor *gram;
};

void gram_mirror(const Factor *gram)
{
    for (int c = 0; c < gram->rank; c++)
        for (int d = 0; d < c; d++)
            factor_set(gram, c, d, factor_get(gram, d, c));
}

GramSum *gram_sum_create(Runtime *runtime, int rank, Precision precision, int64_t most_blocks)
{
    GramSum *sum = ALLOCATE(runtime, GramSum, 1);
    int64_t slot_bytes = (int64_t)real_size(precision) * rank * padded_rank(rank, precision);

    sum->runtime = runtime;
    sum->n_slots = smaller(most_blocks, larger(WAVE_BYTES / slot_bytes, runtime->workers));
    sum->slots = factor_create(runtime, (int32_t)(sum->n_slots * rank), rank, precision);
    sum->numbers = ALLOCATE(runtime, double, sum->n_slots);
    return sum;
}

void gram_sum_release(GramSum *sum)
{
    factor_release(sum->runtime, &sum->slots);
    RELEASE(sum->runtime, sum->numbers);
    RELEASE(sum->runtime, sum);
}

static void fill_slot(void *argument, int64_t slot, int64_t end, int worker)
{
    GramSum *sum = argument;

    sum->numbers[slot] = sum->part(sum->argument, sum->first_block + slot, worker,
                                   factor_row(&sum->slots, slot * sum->slots.rank));
}

static void add_slots(void *argument, int64_t first, int64_t end, int worker)
{
    const GramSum *sum = argument;
    const Factor slots = sum->slots;

    for (int64_t slot = 0; slot < sum->n_blocks; slot++) {
        for (int64_t c = first; c < end; c++) {
            double *row = factor_row(sum->gram, c);

            for (int d = (int)c; d < slots.rank; d++)
                row[d] += factor_get(&slots, slot * slots.rank + c, d);
        }
    }
}

double gram_sum_run(GramSum *sum, int64_t n_blocks, GramPart part, void *argument,
                    const Factor *gram)
{
    Runtime *runtime = sum->runtime;
    int rank = sum->slots.rank;
    double total = 0;

    sum->part = part;
    sum->argument = argument;
    sum->gram = gram;
    if (gram)
        memset(gram->values, 0, sizeof(double) * rank * gram->stride);
    for (sum->first_block = 0; sum->first_block < n_blocks; sum->first_block += sum->n_slots) {
        sum->n_blocks = smaller(sum->n_slots, n_blocks - sum->first_block);
        runtime->parallel_for(runtime, sum->n_blocks, 1, fill_slot, sum);
        for (int64_t slot = 0; slot < sum->n_blocks; slot++)
            total += sum->numbers[slot];
        if (gram)
            runtime->parallel_for(runtime, rank, grain_for(sum->n_blocks * rank), add_slots, sum);
    }
    if (gram)
        gram_mirror(gram);
    return total;
}

typedef struct GramOf {
    const Kernels *kernels;
    const Factor *factor;
} GramOf;

static double gram_of_block(void *argument, int64_t block, int worker, void *partial)
{
    const GramOf *self = argument;
    int64_t first = block * GRAM_BLOCK_ROWS;

    self->kernels->gram(self->factor, first,
                        (int)smaller(GRAM_BLOCK_ROWS, self->factor->count - first), partial);
    return 0;
}

Factor gram_of(Runtime *runtime, const Factor *factor)
{
    int64_t n_blocks = divide_up(factor->count, GRAM_BLOCK_ROWS);
    Factor gram = factor_create_square(runtime, factor->rank, DOUBLE);
    GramSum *sum = gram_sum_create(runtime, factor->rank, factor->precision, n_blocks);

    gram_sum_run(sum, n_blocks, gram_of_block,
                 &(GramOf){&runtime->kernels[factor->precision], factor}, &gram);
    gram_sum_release(sum);
    return gram;
}

Factor cosines_of_components(Runtime *runtime, const Factor *factor)
{
    Factor cosines = gram_of(runtime, factor);
    double norms[MAX_RANK];

    for (int c = 0; c < factor->rank; c++)
        norms[c] = sqrt(factor_get(&cosines, c, c));
    for (int c = 0; c < factor->rank; c++)
        for (int d = 0; d < factor->rank; d++)
            if (norms[c] > 0 && norms[d] > 0)
                factor_set(&cosines, c, d, factor_get(&cosines, c, d) / norms[c] / norms[d]);
    return cosines;
}

double gram_inner_product(const Factor *a, const Factor *b)
{
    double sum = 0;

    for (int c = 0; c < a->rank; c++)
        for (int d = 0; d < a->rank; d++)
            sum += factor_get(a, c, d) * factor_get(b, c, d);
    return sum;
}
