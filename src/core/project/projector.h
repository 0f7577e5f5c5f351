/* Exact least-squares or divergence scores on a fixed basis, in double precision and without BLAS.
 */
#pragma once

#include "core/data/objective.h"
#include "core/linalg/nnls.h"
#include "core/project/packed_basis.h"

/* What scoring on one basis needs, worked out once for all samples. */
typedef struct Projector {
    Basis basis;        /* borrowed */
    int32_t n_features; /* of the whole basis, of which the values may be only some rows */
    Objective objective;
    Factor gram;
    double *norms;    /* of the basis's values, by component */
    double *totals;   /* the same for their sums; only for the divergence */
    Factor penalized; /* the Gram matrix with the penalties on its diagonal, if there are any */
    NormalEquations equations;
} Projector;

typedef struct Projection {
    Factor scores; /* one row per sample */

    /* By sample, if asked for. */
    double *errors;     /* ‖x − Wh‖ */
    double *objectives; /* of the sample at unit norm */
    double *norms;      /* ‖x‖ */

    /* Optional, by sample: what its strengths are multiplied by, since it may be like none that
     * were learned. */
    double *familiarities;
} Projection;

typedef struct ProjectionRequest {
    const Matrix *matrix;
    bool with_errors;
    /* Optional scores that are nearly right. They save time, and can change the last bits. */
    const Factor *guess;
    bool may_differ; /* the scores need only be optimal to eight digits, and not a model's own bits
                      */
} ProjectionRequest;

Projector *projector_create(Runtime *runtime, const Basis *basis, Objective objective);
/*
 * Keeps no weights, so that a large model is cheap to hold. For each projection, the caller copies
 * the projector and puts in the rows of the basis that its samples need.
 */
Projector *projector_of_packed(Runtime *runtime, const PackedBasis *packed, Objective objective);
void projector_release(Runtime *runtime, Projector *projector);

Projection project(Runtime *runtime, const Projector *projector, ProjectionRequest request);
/* Takes over scores that were found in another way, and adds their errors. */
Projection measure_scores(Runtime *runtime, const Projector *projector, const Matrix *matrix,
                          Factor scores);
void projection_release(Runtime *runtime, Projection *projection);

/* Whether an error is so small that only a visit to every feature can measure it. */
bool errors_need_all_rows(const Matrix *matrix, const double *errors);

/* Returns false if components depend on each other, so that several scores fit equally well. */
static inline bool projector_is_unique(const Projector *projector)
{
    return projector->equations.whole.n_dependent == 0;
}
