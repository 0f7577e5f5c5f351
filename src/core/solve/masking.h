/*
 * Least squares over the known entries alone. An unknown entry is zero in the operand, so an item's
 * products stay right, but its Gram matrix must leave out the items that it has no entry with.
 * All in double precision.
 */
#pragma once

#include "core/linalg/blocks.h"

typedef struct Masking Masking;

/* Some rows that share a Gram matrix. */
typedef struct SharedRows {
    const Factor *gram;
    int count, worker;
    double *products, *x;
    void *scratch; /* as a block's */
} SharedRows;

Masking *masking_create(Runtime *runtime, const Matrix *matrix, const Operand *operand, int rank);
void masking_release(Masking *masking);

/* Call this before updating a side. Gram is the Gram matrix of the whole other factor. */
void masking_prepare(Masking *masking, Side side, const Factor *other, const Factor *gram);

/*
 * Calls update for each set of a block's rows x that share a Gram matrix, and adds up what it
 * returns. The update may overwrite the products and the Gram matrix.
 */
double masking_update(const Masking *masking, const ItemBlock *block, double *x,
                      double (*update)(void *argument, const SharedRows *rows), void *argument);
