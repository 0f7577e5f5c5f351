/*
 * One pass over the features or the samples. For each block of items it forms their product with
 * the other factor, lets a method update them, and takes their part of the new Gram matrix, all
 * while the block is in cache.
 *
 * The blocks depend on the data alone and their sums are added in order, so the thread count does
 * not change a bit of the result.
 */
#ifndef NNMF_PASS_H
#define NNMF_PASS_H

#include "core/linalg/operand.h"

typedef struct ItemBlock {
    int32_t first;
    int count;
    int worker;
    void *products; /* one row per item */
    void *scratch;  /* as many rows, and at least SWEEP_SCRATCH_ROWS */
} ItemBlock;

typedef struct Pass {
    Side side;
    const Factor *other; /* NULL for no products */
    /* Optional. The pass returns the sum of its results. */
    double (*update)(void *argument, const ItemBlock *block);
    void *argument;
    const Factor *result; /* optional: the factor whose Gram matrix goes to gram */
    const Factor *gram;   /* square, in double precision */
} Pass;

/* The blocks and buffers for passes over one operand at one rank. */
typedef struct Passes Passes;

Passes *passes_create(Runtime *runtime, const Operand *operand, int rank);
void passes_release(Passes *passes);
double passes_run(Passes *passes, const Pass *pass);

/* The block's part of ⟨A, WH⟩, from its products and its rows of a factor in double precision. */
double block_overlap(const ItemBlock *block, const Factor *factor);

/* Multiplies up to MAX_BLOCK_ITEMS rows by a square matrix of their stride. For tasks. */
void rows_times_square(const Runtime *runtime, const void *rows, int count, const Factor *square,
                       void *out);

#endif
