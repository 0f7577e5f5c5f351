/*
 * Limited-memory BFGS for one convex objective for each label, all in step. It needs no line
 * search: a label whose step fails stays where it was, and tries half the next. So a step is one
 * evaluation.
 */
#pragma once

#include "core/data/factor.h"

typedef struct QuasiNewton {
    /* Arrays have rank values for each row, with no padding. Their units should make the Hessian's
     * diagonal about 1. */
    int64_t n_rows;
    int rank;
    float *point; /* the start, and then the result */
    void (*evaluate)(void *argument, const float *point, float *gradient, double *objectives);
    void *argument;
    double tolerance; /* for the labels' mean relative fall in a step */
    int max_iterations;
    double *
        objectives; /* optional: the total for each iteration, of which the first is at the start */

    /* The result. */
    int iterations;
    bool converged;
} QuasiNewton;

void quasi_newton_run(Runtime *runtime, QuasiNewton *search);
