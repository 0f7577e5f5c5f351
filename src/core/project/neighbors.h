/* Exact nearest neighbours among rows of scores. Equal distances go by row. */
#pragma once

#include "core/data/factor.h"
#include "core/data/ranking.h"

typedef enum Metric { METRIC_COSINE, METRIC_L2, N_METRICS } Metric;

typedef struct NeighborIndex {
    Metric metric;
    int32_t count, rank;
    /* The points, transposed some hundreds at a time: of unit norm, or for L2 divided by unit. */
    Factor tiles;
    double *points; /* the same values in full, point by point */
    double unit, largest_square;
} NeighborIndex;

NeighborIndex *neighbor_index_create(Runtime *runtime, const Factor *scores, Metric metric);

/* What a search has found for one query. A query of zeros has no neighbours. */
typedef struct Neighborhood {
    int32_t query;
    const Ranked *nearest; /* the values are distances, nearest first */
    int32_t count;

    /* In a search for voters: the further points that are exactly as far as the last of those. */
    const int32_t *tied_labels;
    int32_t n_tied_labels;
    const double *tied_weights; /* by label */
} Neighborhood;

typedef struct NeighborSearch {
    const NeighborIndex *index;
    const Factor *queries;
    int32_t wanted;

    /* With labels, it looks for voters: the points that have something in common with the query. */
    const int32_t *labels;
    int32_t n_labels;
    const double *weights; /* NULL if each point counts once */

    void (*handler)(void *argument, const Neighborhood *found, int worker); /* runs in a task */
    void *argument;
} NeighborSearch;

/* Calls the handler once for each query, in no fixed order. */
void neighbors_find(Runtime *runtime, const NeighborSearch *request);
