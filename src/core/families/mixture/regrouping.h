/*
 * Expectation maximisation cannot move a component across the data. So where one topic has two
 * components and two others share one, this proposes to take a component away and split another.
 */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"

typedef struct Regrouping {
    Runtime *runtime;
    const Matrix *matrix;
    const Factor *members; /* in single precision: each sample's weight times its memberships */
    const double *masses;  /* by sample */
    int first_free;        /* the components before it stay */
    int32_t *homes;        /* by sample: its likeliest component */
    double *sides;         /* by sample: its place along the axis on which its home varies most */
    double spreads[MAX_RANK]; /* the variance along that axis; negative once it has been tried */
    bool is_needed[MAX_RANK]; /* taking it away has failed */
} Regrouping;

/* Finds how each component would be split. The fields up to first_free must be set. */
void regrouping_begin(Regrouping *self);

/* Changes the members, and returns the component that it has used anew, or −1 if none is left. */
int regrouping_propose(Regrouping *self);

void regrouping_end(Regrouping *self);

/*
 * For a fit that cannot try moves, and so begins with components to spare. Takes the sums of their
 * members, and returns those of rank components, with the nearest ones merged. It updates the
 * sizes.
 */
Factor regrouping_merge(Runtime *runtime, const Factor *sums, double *sizes, int first_free,
                        int rank);
