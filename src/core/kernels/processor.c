/* What the processor offers, found at run time so that one build runs on every machine. */
#include "core/kernels/kernels.h"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

int kernels_supported(const Kernels *sets[MAX_KERNEL_SETS])
{
    int count = 0;

#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        sets[count++] = avx512_kernels;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        sets[count++] = avx2_kernels;
#endif
    sets[count++] = portable_kernels;
    return count;
}

const Kernels *kernels_fastest(void)
{
    const Kernels *sets[MAX_KERNEL_SETS];

    kernels_supported(sets);
    return sets[0];
}

const Kernels *kernels_with_four_lanes(const Kernels *set)
{
#ifdef __x86_64__
    if (set == avx512_kernels || set == avx2_kernels)
        return avx2_kernels;
#endif
    return portable_wide_kernels;
}

static unsigned set_flushing(bool flushes)
{
#ifdef __x86_64__
    unsigned mode = _mm_getcsr(), flags = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;

    _mm_setcsr(flushes ? mode | flags : mode & ~flags);
    return mode;
#else
    return 0;
#endif
}

unsigned denormals_flush(void)
{
    return set_flushing(true);
}

unsigned denormals_keep(void)
{
    return set_flushing(false);
}

void denormals_restore(unsigned mode)
{
#ifdef __x86_64__
    _mm_setcsr(mode);
#endif
}
