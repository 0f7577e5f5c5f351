/*
 * Updates the features or the samples block by block. For each block it forms their product with
 * the other factor, lets a method update them, and takes their part of the new Gram matrix, all
 * while the block is in cache.
 *
 * The blocks depend on the data alone and their sums are added in order, so the thread count does
 * not change a bit of the result. They have nothing to do with the blocks of a model's input.
 */
#pragma once

#include "core/linalg/operand.h"

/* A run of features or of samples, as one task gets it. */
typedef struct ItemBlock {
    int32_t first;
    int count;
    int worker;
    void *products; /* one row per item */
    void *scratch;  /* as many rows, and at least SWEEP_SCRATCH_ROWS */
} ItemBlock;

typedef struct BlockUpdate {
    Side side;
    const Factor *other; /* NULL for no products */
    /* Optional. blocks_run returns the sum of its results. */
    double (*update)(void *argument, const ItemBlock *block);
    void *argument;
    const Factor *result; /* optional: the factor whose Gram matrix goes to gram */
    const Factor *gram;   /* square, in double precision */
    /*
     * Optional, by Side: narrow copies. Products read the other's. The result is rounded into its
     * own, and the Gram matrix is of the rounded values, so that the two agree.
     */
    const Factor *narrow;
} BlockUpdate;

/* The blocks and buffers for updates with one operand at one rank. */
typedef struct Blocks Blocks;

Blocks *blocks_create(Runtime *runtime, const Operand *operand, int rank);
void blocks_release(Blocks *blocks);
/* Takes every block of the step's side through the step, in parallel. */
double blocks_run(Blocks *blocks, const BlockUpdate *step);
/* Writes the products alone: a row of out, in the operand's precision, for each item of the side.
 */
void blocks_multiply(Blocks *blocks, Side side, const Factor *other, const Factor *out);

/* The block's part of ⟨A, WH⟩, from its products and its rows of a factor in double precision. */
double block_overlap(const ItemBlock *block, const Factor *factor);

/* Multiplies up to MAX_BLOCK_ITEMS rows by a square matrix of their stride. For tasks. */
void rows_times_square(const Runtime *runtime, const void *rows, int count, const Factor *square,
                       void *out);

bool gains_by_narrow_rows(const Operand *operand, int rank);

/* Room for narrow copies of both factors at this rank, by Side. */
Factor *narrow_copies_create(Runtime *runtime, const Operand *operand, int rank);
void narrow_copies_release(Runtime *runtime, Factor *copies); /* accepts NULL */
