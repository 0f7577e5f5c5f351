/* Exact scores of samples on a fixed basis, in double precision and without BLAS. */
#pragma once

#include "core/data/objective.h"
#include "core/linalg/nnls.h"
#include "core/project/packed_basis.h"

typedef struct Projector {
    Basis basis;               /* borrowed; it has no values if they are packed */
    const PackedBasis *packed; /* may be NULL */
    Objective objective;
    Factor likelihoods; /* a mixture's weights for its margins, unless the basis is packed */
    Factor gram;
    double *norms,
        *totals;      /* of the basis's values, by component; totals only for the divergence */
    Factor penalized; /* the Gram matrix with the penalties on its diagonal, if there are any */
    NormalEquations equations;
} Projector;

typedef struct Projection {
    Factor scores; /* one row per sample */

    /* By sample, if asked for. */
    double *errors;     /* ‖x − Wh‖ */
    double *objectives; /* of the sample at unit norm */
} Projection;

typedef struct ProjectionRequest {
    const Matrix *matrix;
    bool with_errors;
    /* Optional scores that are nearly right. They save time, and can change the last bits. */
    const Factor *guess;
} ProjectionRequest;

Projector *projector_create(Runtime *runtime, const Basis *basis, Objective objective);

/* Keeps no copy of the weights. Each projection unpacks the rows that it needs, to the same bits.
 */
Projector *projector_of_packed(Runtime *runtime, const PackedBasis *packed, Objective objective);
void projector_release(Runtime *runtime, Projector *projector);

Projection project(Runtime *runtime, const Projector *projector, ProjectionRequest request);
void projection_release(Runtime *runtime, Projection *projection);

/* False if components depend on each other, so that several scores fit equally well. */
static inline bool projector_is_unique(const Projector *projector)
{
    return projector->equations.whole.n_dependent == 0;
}

/* A strength is |score| times the component's norm, or where the basis decides, a probability. */
void projector_strengths(const Projector *projector, const double *scores, double *strengths);

/* The strongest component, the lowest of equals, or -1 if all scores are zero. */
int projector_strongest(const Projector *projector, const double *scores);
int strongest_of(const double *strengths, int rank);
