/* A basis laid out by component, so that W·h reads only the components in which h is not zero. */
#pragma once

#include "core/data/ranking.h"
#include "core/project/packed_basis.h"

typedef struct BasisColumns {
    const PackedBasis *packed;
    Factor tiles; /* in single precision: for each run of features, a row for each component */
} BasisColumns;

BasisColumns basis_columns_create(Runtime *runtime, const PackedBasis *packed);

/* Offers the wanted features' entries of W·scores to the ranking, where they are above 0. */
void columns_rank(Runtime *runtime, const BasisColumns *columns, const double *scores,
                  bool (*is_wanted)(const void *argument, int32_t feature), const void *argument,
                  Ranking *best);
