/* One-to-one matchings, and how the components of two bases over the same features relate. */
#pragma once

#include "core/data/factor.h"

#define UNMATCHED (-1)

/*
 * The one-to-one matching of rows to columns with the largest total gain. Gains are row-major.
 * Returns each row's column; where there are more rows, some are UNMATCHED.
 */
int32_t *best_matching(Runtime *runtime, const double *gains, int32_t rows, int32_t columns);

/* AᵀB in double precision, for two factors with the same rows and precision. */
Factor cross_gram(Runtime *runtime, const Factor *a, const Factor *b);

typedef struct ComponentMatch {
    int partner; /* UNMATCHED where the other basis has run out */
    double cosine;
} ComponentMatch;

/* The cosine of each of a's components (rows) with each of b's; 0 for an empty component. */
double *component_cosines(Runtime *runtime, const Factor *a, const Factor *b);

/* For each row, its partner in the one-to-one matching with the largest sum of cosines. */
void match_by_cosine(Runtime *runtime, const double *cosines, int rows, int columns,
                     ComponentMatch *matches);

/* Does both steps: it pairs each of a's components with one of b's. */
void match_components(Runtime *runtime, const Factor *a, const Factor *b, ComponentMatch *matches);
