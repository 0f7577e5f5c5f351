/*
 * The vector kernels, written once in the compiler's vector notation. The including file sets
 * TARGET, VECTOR_BYTES, TILE_VECTORS (what its registers allow) and multiply_add.
 */

#define LANES (VECTOR_BYTES / REAL_BYTES)
#define Vector NAMED(Vector)
#define Mask NAMED(Mask)
#define multiply_add(a, b, c) NAMED(multiply_add)(a, b, c)
#define splat NAMED(splat)
#define positive_part NAMED(positive_part)

/* Inlining makes sizes constant, so that loops unroll and arrays of vectors stay in registers. */
#define INLINE static inline __attribute__((always_inline)) TARGET

typedef REAL Vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef REAL_SIZED_INTEGER Mask __attribute__((vector_size(VECTOR_BYTES)));

INLINE Vector splat(REAL value)
{
    return value - (Vector){0};
}

INLINE Vector positive_part(Vector values)
{
    return (Vector)((Mask)values & (Mask)(values > 0));
}

#include "core/kernels/vector_products.h"
#include "core/kernels/vector_sweep.h"

#include "core/kernels/vector_divergence.h"

#include "core/kernels/vector_margins.h"
