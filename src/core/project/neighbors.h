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
    double unit, largest_square;
} NeighborIndex;

NeighborIndex *neighbor_index_create(Runtime *runtime, const Factor *scores, Metric metric);

/* Runs in a task. The values are distances, nearest first. A query of zeros has no neighbours. */
typedef void (*NeighborHandler)(void *argument, int32_t query, const Ranked *nearest, int32_t count,
                                int worker);

void neighbors_find(Runtime *runtime, const NeighborIndex *index, const Factor *queries,
                    int32_t wanted, NeighborHandler handler, void *argument);
