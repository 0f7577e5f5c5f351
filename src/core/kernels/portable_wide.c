/* The lanes of AVX2 on any processor, for the one step of scoring whose sums depend on them. */
#include "core/kernels/kernels.h"

/* No such vector is passed outside this file. */
#pragma GCC diagnostic ignored "-Wpsabi"

#define TARGET
#define VECTOR_BYTES 32
#define TILE_VECTORS 1
#define multiply_add_single(a, b, c) ((a) * (b) + (c))
#define multiply_add_double(a, b, c)                                                               \
    (Vector)                                                                                       \
    {                                                                                              \
        fma((a)[0], (b)[0], (c)[0]), fma((a)[1], (b)[1], (c)[1]), fma((a)[2], (b)[2], (c)[2]),     \
            fma((a)[3], (b)[3], (c)[3])                                                            \
    }

#define KERNEL_TEMPLATE "core/kernels/vector_template.h"
#include "core/kernels/both_precisions.h"

const Kernels portable_wide_kernels[2] = {KERNEL_SET("portable and wide", false, single),
                                          KERNEL_SET("portable and wide", false, double)};
