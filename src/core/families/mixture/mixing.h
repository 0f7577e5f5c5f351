#pragma once

#include "core/solve/steering.h"

/* The slope and the smoothing that suit these samples, which must not be negative. */
Decision mixture_decision(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary);

/* The sum of its values, in this unit. */
double sample_mass(const Sample *sample, double unit);

typedef struct Mixing {
    const Matrix *matrix;
    const MatrixSummary *summary;
    Decision decision;
    Steering steering;
    const Basis
        *learned;     /* optional: a mixture of further samples, whose members stay as they are */
    const bool *kept; /* with that, by component: its weights stay as they were learned */
    double tolerance;
    int max_iterations;
    bool regroups; /* tries to merge and split components once it has converged */
} Mixing;

typedef struct Mixed {
    Basis basis;
    int iterations;
    double *objectives; /* by iteration */
    bool converged;
} Mixed;

/* The start has a row of probabilities for each sample, or of zeros. */
Mixed mix(Runtime *runtime, const Mixing *mixing, const Factor *start);

/* The mixture whose components have these sums of their members, in this unit. Takes them over. */
Basis mixture_of_sums(Runtime *runtime, Factor sums, const double *sizes, double unit,
                      Decision decision, const Steering *steering);
