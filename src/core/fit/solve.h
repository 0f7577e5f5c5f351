/* From a matrix to factors: starts, descents and restarts. */
#ifndef NNMF_SOLVE_H
#define NNMF_SOLVE_H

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

/* The best of the runs. The matrix must have a non-zero entry. */
Run solve(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
          const SolveSettings *settings);
/* The start of the first run, or of a later one. */
Factors choose_start(Workload *workload, const SolveSettings *settings, bool is_first,
                     Random random);

void run_release(Runtime *runtime, Run *run);

#endif
