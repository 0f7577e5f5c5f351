/*
 * What the mathematics needs from its host.
 *
 * The host owns every block that it hands out. When memory runs out or the work is cancelled, it
 * parks its workers and unwinds the stack instead of returning. So the core has no error paths,
 * and must hold nothing but the host's memory.
 */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CACHE_LINE 64

/* Elementary operations in one task: a fraction of a millisecond. */
#define TASK_WORK (1 << 17)

#define UNROLLED _Pragma("GCC unroll 16")

typedef enum Precision { SINGLE, DOUBLE } Precision;

typedef union FloatBits {
    uint32_t bits;
    float value;
} FloatBits;

typedef union DoubleBits {
    uint64_t bits;
    double value;
} DoubleBits;

typedef enum Phase { PHASE_READING, PHASE_STARTING, PHASE_SOLVING, PHASE_PROJECTING } Phase;

/* Runs on any thread, so it may call nothing of the runtime but cancelled(). */
typedef void (*Task)(void *argument, int64_t first, int64_t end, int worker);

/* out = left·right in row-major order. With transposed, left is stored as depth × rows. */
typedef struct BlasProduct {
    Precision precision;
    bool transposed;
    int rows, columns, depth;
    const void *left, *right;
    void *out;
    int left_stride, right_stride, out_stride;
} BlasProduct;

typedef struct Runtime Runtime;

typedef struct Blas {
    /* Safe to call from tasks. */
    void (*multiply)(const BlasProduct *product);
    /* Replaces a symmetric matrix by its eigenvectors, one per row, smallest eigenvalue first. */
    bool (*eigen)(Runtime *runtime, int order, double *matrix, int stride, double *eigenvalues);
} Blas;

struct Runtime {
    /* Zeroed, and aligned to a cache line. */
    void *(*allocate)(Runtime *runtime, size_t count, size_t size);
    /* Accepts NULL. */
    void (*release)(Runtime *runtime, void *block);
    /*
     * Covers [0, count) with ranges that start at multiples of grain, and polls between them and
     * after the last. A single range goes to worker 0.
     */
    void (*parallel_for)(Runtime *runtime, int64_t count, int64_t grain, Task task, void *argument);
    /* The host's chance to cancel a long loop outside parallel_for. */
    void (*poll)(Runtime *runtime);
    /* A long task asks this, and gives up on true. On the host's own thread it unwinds instead. */
    bool (*cancelled)(void);
    void (*report)(Runtime *runtime, Phase phase, int iteration, double relative_error);
    /* Sets blas. Only the steps that need it call this, so scoring never loads the library. */
    void (*acquire_blas)(Runtime *runtime);

    int workers;
    const struct Kernels *kernels; /* indexed by Precision */
    const Blas *blas;
};

#define ALLOCATE(runtime, type, count)                                                             \
    ((type *)(runtime)->allocate((runtime), (size_t)(count), sizeof(type)))
#define RELEASE(runtime, block) ((runtime)->release((runtime), (void *)(block)))

/* Returns a copy of some numbers, followed by zeros up to the room. */
static inline double *copy_values(Runtime *runtime, const double *values, int count, int room)
{
    return memcpy(ALLOCATE(runtime, double, room), values, sizeof(double) * count);
}

/*
 * Starts to fetch what a loop that reads on from here will soon need. Processors do that by
 * themselves, but not far enough ahead. An address past the end does no harm.
 */
static inline void prefetch_stream(const void *next)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its block */
    __builtin_prefetch((const void *)((uintptr_t)next + 4096));
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t value, int64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int64_t round_up(int64_t value, int64_t unit)
{
    return divide_up(value, unit) * unit;
}

/* How many items, each of this cost, make one task. */
static inline int64_t grain_for(int64_t item_work)
{
    return larger(1, TASK_WORK / larger(1, item_work));
}
