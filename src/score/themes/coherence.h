/* How often each component's top features come together, as normalised pointwise mutual
 * information. */
#pragma once

#include "model/model.h"

#define TOP_FEATURES 10

typedef struct TopFeatures {
    int count;
    int32 features[TOP_FEATURES];
    int64 together[TOP_FEATURES][TOP_FEATURES]; /* samples; the diagonal has each feature's own */
    uint32 present;                             /* a bit for each that the sample at hand has */
} TopFeatures;

typedef struct Coherence {
    TopFeatures *components;
    int64 n_samples;

    /* A feature's places are a list. A place is component × TOP_FEATURES + position, plus 1. */
    int32 *first_places, *next_places;
} Coherence;

Coherence coherence_create(Runtime *runtime, Unpacked owner);
void coherence_add(Coherence *self, const Sample *sample);

/* From −1 to 1, or NaN if the component has no two features or there are no samples. */
double coherence_of(const Coherence *self, int component);
