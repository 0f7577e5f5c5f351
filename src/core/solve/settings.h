/* What a solver is asked for, and the start and the tolerance that follow from it. */
#pragma once

#include "core/solve/descent.h"
#include "core/solve/start.h"
#include "core/solve/steering.h"

typedef enum Scheme { SCHEME_COMPONENTS, SCHEME_ROWS } Scheme;

typedef struct SolveSettings {
    const Method *method;
    int rank;
    Start start; /* of the first run; the others are random */
    uint64_t seed;
    double tolerance;
    int max_iterations;
    int restarts;
    bool ncw;

    /* A genetic search, if there is a population. Its method is its local solver. */
    int population, generations;
    Scheme scheme;

    const Factor *earlier; /* if set, the first run starts from this basis */
    Objective objective;

    bool is_updatable; /* the fit keeps what a later update needs */
    bool is_start;     /* for another method, so it reports no iterations */

    Steering steering;
    bool keeps_anchors; /* seeded components stay as their seeds' samples make them */
    const bool *frozen; /* optional, by component: it stays as it is in the earlier basis */
} SolveSettings;

/*
 * Only the first run starts from the earlier basis or by NNDSVD. Later runs start at random, apart
 * from their frozen components.
 */
Factors choose_start(Workload *workload, const SolveSettings *settings, bool is_first,
                     Random random);

/*
 * Descent judges the misfit's root. Users give a tolerance for that under least squares, but
 * otherwise for the objective itself, which this converts.
 */
double root_tolerance(const SolveSettings *settings);
