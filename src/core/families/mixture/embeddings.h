/* The samples' embeddings as one dense matrix in single precision, for products on all threads. */
#pragma once

#include "core/linalg/blocks.h"

typedef struct Embeddings {
    Operand operand; /* a sample without one has a row of zeros */
    Blocks *blocks;
} Embeddings;

/* Takes them from the tails of the matrix, for products with factors of this rank. */
Embeddings *embeddings_create(Runtime *runtime, const Matrix *matrix, int rank);
void embeddings_release(Runtime *runtime, Embeddings *self);

/* Gives each component this length, unless it is all zero. */
void set_lengths(Runtime *runtime, const Factor *factor, double length);

/* The last rows of a mixture's factors are those of the embedding. These two share the values. */
static inline Factor word_rows(Factor factor, int32_t n_embedded)
{
    factor.count -= n_embedded;
    return factor;
}

static inline Factor embedded_rows(Factor factor, int32_t n_embedded)
{
    factor.values = factor_row(&factor, factor.count - n_embedded);
    factor.count = n_embedded;
    return factor;
}
