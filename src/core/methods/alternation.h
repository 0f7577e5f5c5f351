/*
 * The iteration that the first paper's methods share: update H given W, update W given H, then
 * rescale W's columns to unit norm while H takes up the scale. All in double precision.
 */
#pragma once

#include "core/solve/method.h"

typedef struct Alternation Alternation;

/* The first member of a method's state. */
struct Alternation {
    /* Optional: runs before each side's update, if all of its rows share one Gram matrix. */
    void (*prepare)(Alternation *self);
    /* Runs in a task. */
    void (*update)(Alternation *self, const SharedRows *rows);

    Solver *solver;
    Side side;       /* being updated */
    Factor grams[2]; /* by Side */
    int iteration;
};

static inline const Factor *alternation_fixed_gram(const Alternation *self)
{
    return &self->grams[!self->side];
}

void alternation_begin(Solver *solver, Alternation *self);
double alternation_step(Solver *solver);
void alternation_end(Solver *solver);
