/* Components that a user has asked for: by seed words, or by fixing those of an earlier model. */
#pragma once

#include "core/project/basis.h"

typedef struct Seeds {
    int32_t count;
    int32_t *features;
} Seeds;

/* All zero is none. */
typedef struct Steering {
    int count;    /* they are the first components of a fit, and keep their places */
    int n_fixed;  /* these are the first of them */
    Basis fixed;  /* their weights, over the fit's features */
    Seeds *seeds; /* by component */
} Steering;

/* How much of a sample's mass is on these features. */
double seed_mass(Seeds seeds, const Sample *sample);

/* Gives the fixed components back the exact weights that a solver has rounded and rescaled. */
void steering_restore(Runtime *runtime, const Steering *steering, Basis *basis);

/*
 * Gives each sample's parts of its mass on seeds to their components. Returns false if it has none.
 * Parts has room for the steering's count. For tasks.
 */
bool steering_parts(const Steering *steering, const Sample *sample, double *parts);
