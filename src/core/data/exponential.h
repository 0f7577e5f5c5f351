/*
 * The C library's exp and log differ in their last bit between processors, and cannot be inlined.
 * These give the same bits everywhere, are right to a few units in the last place, and have no
 * branch, so that loops over them become vector code.
 */
#pragma once

#include "core/runtime.h"

#include <math.h>

/* ln 2 in two parts, so that a whole multiple of the first is exact. */
#define LN_2_HEAD 0x1.62e42feep-1
#define LN_2_TAIL 0x1.a39ef35793c76p-33

/* Adding this rounds to a whole number, and leaves that in the low bits. */
#define ROUNDER 0x1.8p52

/* Takes an x of at most 0. Results near the smallest double come out as 0. */
static inline double exponential(double x)
{
    uint64_t is_normal = -((DoubleBits){.value = -700 - x}.bits >> 63);

    x = (DoubleBits){(DoubleBits){.value = x}.bits & is_normal}.value;

    double rounded = x * 0x1.71547652b82fep0 + ROUNDER, twos = rounded - ROUNDER;
    double rest = (x - twos * LN_2_HEAD) - twos * LN_2_TAIL, series = 0, factorial = 87178291200;

    UNROLLED
    for (int power = 14; power > 0; power--) {
        factorial /= power;
        series = series * rest + 1 / factorial;
    }

    DoubleBits scale = {((DoubleBits){.value = rounded}.bits + 1023) << 52 & is_normal};

    return series * scale.value;
}

/* Takes a finite x of at least the smallest normal double. */
static inline double logarithm(double x)
{
    const uint64_t root_of_half = UINT64_C(0x3FE6A09E667F3BCD), one = UINT64_C(0x3FF0000000000000);
    uint64_t bits = (DoubleBits){.value = x}.bits, exponent = (bits + (one - root_of_half)) >> 52;
    double near_one = (DoubleBits){bits + one - (exponent << 52)}.value;
    double twos = (DoubleBits){UINT64_C(0x4330000000000000) | exponent}.value - (0x1p52 + 1023);
    double ratio = (near_one - 1) / (near_one + 1), square = ratio * ratio, series = 0;

    UNROLLED
    for (int odd = 21; odd > 0; odd -= 2)
        series = series * square + 2.0 / odd;
    return twos * LN_2_HEAD + (twos * LN_2_TAIL + ratio * series);
}

/* Gives probabilities in proportion to exp(slope × value). They may overwrite the values. */
static inline void softmax(const double *values, double slope, int count, double *probabilities)
{
    double largest = -INFINITY, total = 0;

    for (int c = 0; c < count; c++)
        largest = values[c] > largest ? values[c] : largest;
    for (int c = 0; c < count; c++)
        probabilities[c] = exponential(slope * (values[c] - largest));
    for (int c = 0; c < count; c++)
        total += probabilities[c];
    for (int c = 0; c < count; c++)
        probabilities[c] /= total;
}
