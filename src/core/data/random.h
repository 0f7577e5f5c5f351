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

/* Uniform on (0, 1]. */
static inline double random_uniform(Random stream, uint64_t index)
{
    return (double)(int64_t)((random_branch(stream, index) >> 11) + 1) * 0x1p-53;
}
