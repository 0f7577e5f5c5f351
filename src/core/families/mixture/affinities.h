/* How much the members of any two components have in common. */
#pragma once

#include "core/families/mixture/mixture.h"

typedef struct Affinities {
    Factor values;                  /* the sums of the inner products between the members */
    double sizes[MAX_RANK];         /* of the components, in any unit */
    double totals[MAX_RANK], total; /* of the values: by component, and of all */
} Affinities;

/*
 * From each sample's memberships. Each feature counts by its total to the minus power. A sample's
 * product with itself is left out, or small components would seem apart.
 */
Affinities affinities_of_members(Runtime *runtime, const Matrix *matrix,
                                 const MatrixSummary *summary, const Factor *members, double power);

/* Averages those with the affinities of the members' embeddings, each as far as samples have it. */
void add_embeddings(Runtime *runtime, Affinities *self, const Matrix *matrix,
                    const Factor *members);

/* From the components' sums of their members, which must be so many that no one matters. */
Affinities affinities_of_sums(Runtime *runtime, const Factor *sums, const double *sizes);

/* The affinity of two components over that which they would have by chance, or 0 if that is 0. */
double lift_between(const Affinities *self, int a, int b);

/*
 * Sets the constants that depend on how clearly the components are apart. Where they hardly are, as
 * in reviews of one kind of product, a prior would give one of them all samples, and the usual
 * smoothing would drown what sets the others apart.
 */
Mixture suited_to_clarity(Mixture like, const Affinities *self, const Fitting *fitting);
