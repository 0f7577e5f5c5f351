/* What a solver is asked for, and the start and the tolerance that follow from it. */
#pragma once

#include "core/solve/descent.h"
#include "core/solve/start.h"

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
} SolveSettings;

/* The start of the first run, or of a later one. */
Factors choose_start(Workload *workload, const SolveSettings *settings, bool is_first,
                     Random random);

/* The tolerance for the misfit's root. Unless it is least squares, users give the objective's. */
double root_tolerance(const SolveSettings *settings);
