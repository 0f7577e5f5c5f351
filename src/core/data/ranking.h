/* Keeps the few largest of many values. Among equal values, the lower index comes first. */
#pragma once

#include "core/runtime.h"

typedef struct Ranked {
    double value;
    int32_t index;
} Ranked;

typedef struct Ranking {
    Ranked *items; /* a heap with the worst on top, until it is sorted */
    int32_t capacity, count;
    bool (*cancelled)(void); /* optional; for a long sort */
} Ranking;

static inline Ranking ranking_create(Runtime *runtime, int64_t capacity)
{
    return (Ranking){ALLOCATE(runtime, Ranked, capacity), (int32_t)capacity, 0, runtime->cancelled};
}

/* Keeps the value if there is room, or if it beats the worst one kept. */
void ranking_offer(Ranking *ranking, double value, int32_t index);

/* Orders the items best first. Set count to 0 before offering more. */
void ranking_sort(Ranking *ranking);
