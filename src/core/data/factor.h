/*
 * W, or H transposed: one row per item (a feature or a sample) with its value for each component.
 * Rows are padded with zeros to whole cache lines, so that kernels work in whole vectors.
 */
#pragma once

#include "core/data/random.h"
#include "core/runtime.h"

/* Bounds the steps that cannot be cancelled, which cost rank³. */
#define MAX_RANK 1000

typedef struct Factor {
    void *values;
    int32_t count;
    int rank, stride;
    Precision precision;
    bool is_narrow; /* only the kernels can read its rows */
} Factor;

typedef struct Factors {
    Factor basis, scores;
} Factors;

static inline size_t real_size(Precision precision)
{
    return precision == SINGLE ? sizeof(float) : sizeof(double);
}

static inline int padded_rank(int rank, Precision precision)
{
    return (int)round_up(rank, (int64_t)(CACHE_LINE / real_size(precision)));
}

static inline double real_get(const void *values, Precision precision, int64_t i)
{
    return precision == SINGLE ? ((const float *)values)[i] : ((const double *)values)[i];
}

static inline void real_set(void *values, Precision precision, int64_t i, double value)
{
    if (precision == SINGLE)
        ((float *)values)[i] = (float)value;
    else
        ((double *)values)[i] = value;
}

static inline void *factor_row(const Factor *factor, int64_t item)
{
    return (char *)factor->values + (size_t)(item * factor->stride) * real_size(factor->precision);
}

/* Starts to fetch a row that will soon be needed. The processor follows on in a long one. */
static inline void factor_prefetch(const Factor *factor, int64_t row)
{
    const char *start = factor_row(factor, row);
    int64_t bytes =
        smaller(4 * (int64_t)CACHE_LINE, factor->rank * (int64_t)real_size(factor->precision));

    for (int64_t offset = 0; offset < bytes; offset += CACHE_LINE)
        __builtin_prefetch(start + offset);
}

static inline double factor_get(const Factor *factor, int64_t item, int component)
{
    return real_get(factor->values, factor->precision, item * factor->stride + component);
}

static inline void factor_set(const Factor *factor, int64_t item, int component, double value)
{
    real_set(factor->values, factor->precision, item * factor->stride + component, value);
}

/* A new factor is all zero. */
Factor factor_create(Runtime *runtime, int32_t count, int rank, Precision precision);

/* A rank × rank matrix in which the padding has rows too, as Gram matrices need. */
Factor factor_create_square(Runtime *runtime, int rank, Precision precision);

void factor_release(Runtime *runtime, Factor *factor);
void factors_release(Runtime *runtime, Factors *factors);

/* Copies the rows and components that both have, in the target's precision. */
void factor_assign(Runtime *runtime, const Factor *target, const Factor *source);
Factor factor_copy(Runtime *runtime, const Factor *factor);
Factors factors_copy(Runtime *runtime, const Factors *factors);
/* Replaces the values by a copy in that precision, unless they are in it already. */
void factor_convert(Runtime *runtime, Factor *factor, Precision precision);
void factors_convert(Runtime *runtime, Factors *factors, Precision precision);

/* Fills the factor uniformly from (low, high]. */
void factor_randomize(Runtime *runtime, const Factor *factor, Random stream, double low,
                      double high);

/* Multiplies each component by its own multiplier. */
void factor_scale(Runtime *runtime, const Factor *factor, const double *multipliers);

/* Divides each component, where a reciprocal would round or overflow. The factor must be double. */
void factor_divide(Runtime *runtime, const Factor *factor, const double *divisors);

/* Makes component c what component order[c] was, or zero where order[c] is negative. */
void factor_reorder(Runtime *runtime, const Factor *factor, const int *order);

/* Finds each component's largest magnitude. */
void factor_largest(Runtime *runtime, const Factor *factor, double *largest);

/* Sums each component over the items, in double precision. The items' weights may be NULL. */
void factor_sums(Runtime *runtime, const Factor *factor, const double *weights, double *sums);

void component_norms(Runtime *runtime, const Factor *factor, double *norms);
