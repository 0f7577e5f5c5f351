/* Components that a user has asked for: by seed words, or by fixing those of an earlier model. */
#pragma once

#include "core/project/basis.h"

typedef struct Seeds {
    int32_t count;
    int32_t *features;
} Seeds;

/* A steering that is all zero asks for nothing. */
typedef struct Steering {
    int count;    /* they are the first components of a fit, and keep their places */
    int n_fixed;  /* these are the first of them */
    Basis fixed;  /* their weights, over the fit's features */
    Seeds *seeds; /* by component */
} Steering;

/* Gives the fixed components back the exact weights that a solver has rounded and rescaled. */
void steering_restore(Runtime *runtime, const Steering *steering, Basis *basis);

/*
 * Shares a sample out among the steered components, by its mass on each one's seeds. Parts needs
 * room for the steering's count. Returns false if the sample has no seed. Tasks may call it.
 */
bool steering_parts(const Steering *steering, const Sample *sample, double *parts);
