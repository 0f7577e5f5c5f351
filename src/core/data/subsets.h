/* Parts of a matrix, for steps that need not see all of it. */
#pragma once

#include "core/data/matrix.h"

/* The chosen samples, which share their values with the matrix. */
Matrix matrix_select(Runtime *runtime, const Matrix *matrix, const bool *chosen);

/* A copy of about so many of the samples that are not empty, drawn at random. */
Matrix matrix_draw(Runtime *runtime, const Matrix *matrix, int64_t wanted, uint64_t seed);

/* Leaves a sparse matrix at most so many features: the commonest of those that two samples have. */
void matrix_keep_common(Runtime *runtime, Matrix *matrix, int32_t most);
