/* The loop that every method runs in: iterations, stopping, history and precision. */
#pragma once

#include "core/solve/method.h"

/* The data of a fit, which all of its runs share. */
typedef struct Workload {
    Runtime *runtime;
    const Matrix *matrix;
    const MatrixSummary *summary;
    Operand operand; /* in the precision last asked for */
    Blocks *blocks;
    int rank;
    Objective objective;
    const bool *frozen; /* optional, by component: its weights must not move */
    Masking *masking;   /* lasts as long as the operand */
} Workload;

typedef struct Stopping {
    double tolerance;
    int max_iterations; /* of the run, earlier ones included */
    bool quiet;         /* reports no progress */
    bool is_rough;      /* it ends rather than go on in double precision */
} Stopping;

/*
 * A misfit is the objective over its natural size: twice a Frobenius one over ‖A‖², and a
 * divergence over the sum of A. Factors are those of A over its largest magnitude.
 */
typedef struct Run {
    Factors factors;
    double misfit;
    int iterations;
    double *history; /* optional: the misfit after each iteration */
    bool converged, reached_limit;
} Run;

/* Below this, a misfit is rounding. */
#define EXACT_FIT 2e-15

/* Masking works in double precision alone, whatever the method would like. */
static inline Precision starting_precision(const Workload *workload, const Method *method)
{
    return matrix_is_complete(workload->matrix) ? method->precision : DOUBLE;
}

/*
 * Returns the solver's copy of A. A change of precision replaces it, with its blocks and masking.
 */
const Operand *workload_operand(Workload *workload, Precision precision);
void workload_release(Workload *workload);
void run_release(Runtime *runtime, Run *run);

/* Whether the misfit's root fell by less than this fraction. A fraction of 0 never converges. */
bool has_converged(double least_fall, double before, double now);

/* Goes on from the run's factors, with more digits whenever those in use are not enough. */
void descend(Workload *workload, const Method *method, Stopping stopping, Random random, Run *run);

/* Returns the misfit under least squares. The factors must be in double precision. */
double factors_squared_error(Workload *workload, const Factors *factors);
