/* Counter-based random numbers: a draw depends on its stream and index, never on a thread. */
#pragma once

#include <stdint.h>

typedef uint64_t Random;

/* The stream's index-th draw (SplitMix64), which also serves as a new, independent stream. */
static inline Random random_branch(Random stream, uint64_t index)
{
    uint64_t bits = stream + (index + 1) * UINT64_C(0x9E3779B97F4A7C15);

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

/* Draws uniformly from (0, 1]. */
static inline double random_uniform(Random stream, uint64_t index)
{
    return (double)(int64_t)((random_branch(stream, index) >> 11) + 1) * 0x1p-53;
}

/* Fisher and Yates's shuffle. */
static inline void random_shuffle(Random stream, int32_t *items, int32_t count)
{
    for (int32_t i = 1; i < count; i++) {
        uint64_t other = (random_branch(stream, i) >> 32) * (uint64_t)(i + 1) >> 32;
        int32_t item = items[i];

        items[i] = items[other];
        items[other] = item;
    }
}
