/*
 * Randomized SVD by subspace iteration (Halko, Martinsson and Tropp).
 *
 * A random sketch is multiplied by A and Aᵀ in turn. Rather than orthonormalise a tall matrix, each
 * product takes its Gram matrix, and the next one applies the small matrix that would have.
 */
#include "core/linalg/svd.h"

#include <math.h>
#include <string.h>

#include "core/linalg/blocks.h"

#define OVERSAMPLING 8

/* Short samples give a flat spectrum, whose leading part takes more rounds to find. */
#define SHORT_SAMPLE 32
#define FEWEST_ROUNDS 2
#define MOST_ROUNDS 8
#define LEAST_GROWTH 0.01

typedef struct Sketch {
    Runtime *runtime;
    Blocks *blocks;
    Factor sides[2];
    Factor gram, transform;
    double *eigenvalues;
    Side side; /* of the running update */
} Sketch;

static double transform_products(void *argument, const ItemBlock *block)
{
    const Sketch *sketch = argument;

    rows_times_square(sketch->runtime, block->products, block->count, &sketch->transform,
                      factor_row(&sketch->sides[sketch->side], block->first));
    return 0;
}

static double transform_in_place(void *argument, const ItemBlock *block)
{
    const Sketch *sketch = argument;
    const Factor *own = &sketch->sides[sketch->side];

    memcpy(block->products, factor_row(own, block->first),
           real_size(own->precision) * block->count * own->stride);
    return transform_products(argument, block);
}

/* Sets one side to A (or Aᵀ) × the other side × the transform, and takes its Gram matrix. */
static void multiply(Sketch *sketch, Side side)
{
    sketch->side = side;
    blocks_run(sketch->blocks, &(BlockUpdate){
                                   .side = side,
                                   .other = &sketch->sides[!side],
                                   .update = transform_products,
                                   .argument = sketch,
                                   .result = &sketch->sides[side],
                                   .gram = &sketch->gram,
                               });
}

static void apply_transform(Sketch *sketch, Side side)
{
    sketch->side = side;
    blocks_run(sketch->blocks,
               &(BlockUpdate){.side = side, .update = transform_in_place, .argument = sketch});
}

static void reset_transform(const Sketch *sketch)
{
    for (int c = 0; c < sketch->transform.rank; c++)
        for (int d = 0; d < sketch->transform.rank; d++)
            factor_set(&sketch->transform, c, d, c == d);
}

/* Makes the transform the Gram matrix's eigenvectors; to whiten, scaled to give unit columns. */
static void diagonalize(Sketch *sketch, bool whiten)
{
    Runtime *runtime = sketch->runtime;
    const Factor *gram = &sketch->gram;
    int width = gram->rank;
    bool solved =
        runtime->blas->eigen(runtime, width, gram->values, gram->stride, sketch->eigenvalues);
    double noise =
        sketch->eigenvalues[width - 1] * (sketch->transform.precision == SINGLE ? 1e-7 : 1e-15);

    for (int c = 0; c < width; c++) {
        double eigenvalue = sketch->eigenvalues[width - 1 - c];
        double scale = whiten ? 1 / sqrt(eigenvalue) : 1;

        for (int d = 0; d < width; d++)
            factor_set(&sketch->transform, d, c,
                       solved && eigenvalue > noise && eigenvalue > 0
                           ? factor_get(gram, width - 1 - c, d) * scale
                           : 0);
    }
}

static double trace(const Factor *square)
{
    double sum = 0;

    for (int c = 0; c < square->rank; c++)
        sum += factor_get(square, c, c);
    return sum;
}

/* The padding comes free, so it oversamples too. */
int svd_width(int rank)
{
    return padded_rank(rank + OVERSAMPLING, SINGLE);
}

Factors randomized_svd(Runtime *runtime, const Operand *operand, int rank, Random stream)
{
    Precision precision = operand->precision;
    int width = svd_width(rank);
    Sketch sketch = {
        .runtime = runtime,
        .blocks = blocks_create(runtime, operand, width),
        .sides = {factor_create(runtime, operand->count[FEATURES], width, precision),
                  factor_create(runtime, operand->count[SAMPLES], width, precision)},
        .gram = factor_create_square(runtime, width, DOUBLE),
        .transform = factor_create_square(runtime, width, precision),
        .eigenvalues = ALLOCATE(runtime, double, width),
    };

    bool is_short = !operand->dense.values &&
                    operand->n_stored < (int64_t)SHORT_SAMPLE * operand->count[SAMPLES];
    int most_rounds = is_short ? MOST_ROUNDS : FEWEST_ROUNDS;
    double captured = 0;

    factor_randomize(runtime, &sketch.sides[SAMPLES], stream, -1, 1);
    reset_transform(&sketch);
    for (int round = 1;; round++) {
        double before = captured;

        multiply(&sketch, FEATURES);
        diagonalize(&sketch, true);
        multiply(&sketch, SAMPLES);
        captured = trace(&sketch.gram);
        if (round == most_rounds || !(captured > before * (1 + LEAST_GROWTH)))
            break;
        diagonalize(&sketch, true);
    }

    /* With Q orthonormal and the eigenvectors E of QᵀAAᵀQ, U = Q·E and V·Σ = AᵀQ·E. */
    apply_transform(&sketch, FEATURES);
    diagonalize(&sketch, false);
    apply_transform(&sketch, FEATURES);
    apply_transform(&sketch, SAMPLES);

    blocks_release(sketch.blocks);
    factor_release(runtime, &sketch.gram);
    factor_release(runtime, &sketch.transform);
    RELEASE(runtime, sketch.eigenvalues);

    return (Factors){sketch.sides[FEATURES], sketch.sides[SAMPLES]};
}
