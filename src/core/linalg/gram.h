/* Gram matrices XᵀX, summed over blocks of rows in a fixed order. */
#pragma once

#include "core/data/factor.h"

/* Scores depend on these bounds, in their last bits. */
#define GRAM_BLOCK_ROWS 256

/* Writes one block's upper triangle, and returns a number to be added up alongside. */
typedef double (*GramPart)(void *argument, int64_t block, int worker, void *partial);

/* Holds the blocks' parts until they are added. One sum can be run many times. */
typedef struct GramSum GramSum;

GramSum *gram_sum_create(Runtime *runtime, int rank, Precision precision, int64_t most_blocks);
void gram_sum_release(GramSum *sum);

/* Runs the blocks in parallel. The result, if wanted, is square and in double precision. */
double gram_sum_run(GramSum *sum, int64_t n_blocks, GramPart part, void *argument,
                    const Factor *gram);

/* Copies the upper triangle to the lower. */
void gram_mirror(const Factor *gram);

/* Returns XᵀX as a new square factor in double precision. */
Factor gram_of(Runtime *runtime, const Factor *factor);

/* The same with the cosines between the components. An empty one has 0. */
Factor cosines_of_components(Runtime *runtime, const Factor *factor);

/* ⟨A, B⟩ of two Gram matrices; for those of W and H, that is ‖WH‖². */
double gram_inner_product(const Factor *a, const Factor *b);
