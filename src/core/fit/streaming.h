/* Fits for samples that are never all in memory: each pass over them gives only their Sums. */
#pragma once

#include "core/fit/fit.h"
#include "core/fit/sums.h"

typedef struct Stream {
    /* Projects all samples on the basis. The result lasts until the next pass. */
    const Sums *(*pass)(void *argument, const Basis *basis);
    void *argument;
    Scaling scaling;
} Stream;

/* Takes over a start from basis_from_solver. An iteration is a pass. */
Fit fit_stream(Runtime *runtime, const Stream *stream, Basis start, const SolveSettings *settings);

/* The same for a mixture, whose passes give the sums of its members. */
Fit fit_stream_mixture(Runtime *runtime, const Stream *stream, Basis start,
                       const SolveSettings *settings);

/* Measures a known basis in one pass, as fit_scores_only does in memory. */
Fit fit_stream_scores_only(Runtime *runtime, const Stream *stream, Basis basis);
