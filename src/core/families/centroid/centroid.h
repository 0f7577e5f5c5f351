#pragma once

#include "core/project/basis.h"

/* One component per label. A label without samples gets a component of zeros. */
Basis centroid_basis(Runtime *runtime, const Matrix *matrix, const int32_t *labels, int n_labels);

/* A scan adds its batches to the sums one by one. The basis then takes the sums over. */
void centroid_add(Runtime *runtime, const Matrix *matrix, const int32_t *labels, const Factor *sums,
                  double *sizes);
Basis centroid_of_sums(Runtime *runtime, Factor sums, const double *sizes);
