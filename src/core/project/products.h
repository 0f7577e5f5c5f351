/* Wᵀx for many samples, in double precision. Every way of scoring begins with it. */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"
#include "core/project/projector.h"

/* How many samples make one task. */
int product_batch_size(const Matrix *matrix, int rank);

/* Writes a row of products for each sample of such a batch, without its tail. For tasks. */
void multiply_samples(const Runtime *runtime, const Factor *basis, const Sample *samples, int count,
                      double *products);

/* Adds the products of the samples' tails to those rows. For tasks. */
void add_tail_products(const Runtime *runtime, const Factor *basis, const Sample *samples,
                       int count, double *products);

/*
 * Turns one sample's products into its scores, in place, and returns its familiarity. Those of its
 * tail come apart, and are NULL if it has none. For tasks.
 */
typedef double (*FinishScores)(const void *argument, const Sample *sample, double *products,
                               const double *of_tail);

/* For scores that need nothing but the sample's products. */
Projection scores_of_products(Runtime *runtime, const Factor *weights, const Matrix *matrix,
                              FinishScores finish, const void *argument);
