/* 16-byte vectors, which the compiler maps to SSE2, NEON or whatever the target has. */
#include "core/kernels/kernels.h"

#define TARGET
#define VECTOR_BYTES 16
#define TILE_VECTORS 2
#define multiply_add_single(a, b, c) ((a) * (b) + (c))

/*
 * Scores are doubles, and must have the same bits on a standby with another processor. So these
 * are fused even where that takes a library call. Only fits use single precision.
 */
typedef double TwoDoubles __attribute__((vector_size(VECTOR_BYTES)));

static inline TwoDoubles multiply_add_double(TwoDoubles a, TwoDoubles b, TwoDoubles c)
{
    return (TwoDoubles){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
}

#define KERNEL_TEMPLATE "core/kernels/vector_template.h"
#include "core/kernels/both_precisions.h"

const Kernels portable_kernels[2] = {KERNEL_SET("portable", false, single),
                                     KERNEL_SET("portable", false, double)};
