/* The one way from samples to scores, for every family, for fits, batches and single rows alike. */
#pragma once

#include "core/fit/family.h"

struct Scorer {
    Learned learned;           /* borrowed; its basis has no values if they are packed */
    const PackedBasis *packed; /* may be NULL */
    Projector *projector;      /* NULL unless the family reconstructs */
    Factor derived;            /* from the family's derive_weights */
    int n_dropped;             /* the last components take their samples, which then have none */
};

struct Scores {
    const Scorer *scorer;
    Factor values;                                       /* one row per sample */
    double *errors, *objectives, *norms, *familiarities; /* as in Projection */
};

Scorer *scorer_create(Runtime *runtime, const Learned *learned, Objective objective);
/* Keeps no copy of the weights. Each call unpacks the rows that it needs, to the same bits. */
Scorer *scorer_of_packed(Runtime *runtime, const Family *family, const PackedBasis *packed,
                         void *state, Objective objective);
void scorer_release(Runtime *runtime, Scorer *scorer);

Scores score(Runtime *runtime, const Scorer *scorer, ProjectionRequest request);
void scores_release(Runtime *runtime, Scores *scores);
/* Scores some samples with a scorer that is made for them alone. */
Factor score_once(Runtime *runtime, const Learned *learned, Objective objective,
                  const Matrix *matrix);

/* Each component's part in a sample. This and the next two are safe in tasks. */
static inline void scores_strengths(const Scores *scores, int64_t sample, double *strengths)
{
    scores->scorer->learned.family->strengths(scores->scorer, factor_row(&scores->values, sample),
                                              strengths);
    for (int c = 0; scores->familiarities && c < scores->values.rank; c++)
        strengths[c] *= scores->familiarities[sample];
}

/* How many components users know of. */
static inline int scores_shown(const Scores *scores)
{
    return scores->values.rank - scores->scorer->n_dropped;
}

/*
 * The strongest component, the lowest of equals. It is -1 if all strengths are zero, if that one is
 * dropped, or if a sample that can have no topic more likely has none.
 */
int scores_strongest(const Scores *scores, int64_t sample);
int strongest_of(const double *strengths, int rank);
