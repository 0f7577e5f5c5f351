#include "core/solve/start.h"

#include <math.h>

#include "core/linalg/svd.h"

/* What stands in for a zero, beside a random start's values. */
#define FILL_FRACTION 0.01

/* Factors that are uniform up to this height give WH the mean of A. */
static double random_height(const Operand *operand, int rank)
{
    return 2 * sqrt(operand->mean / rank);
}

Factors start_random(Runtime *runtime, const Operand *operand, int rank, Random stream)
{
    Factor sides[2];

    for (Side side = FEATURES; side <= SAMPLES; side++) {
        sides[side] = factor_create(runtime, operand->count[side], rank, operand->precision);
        factor_randomize(runtime, &sides[side], random_branch(stream, side), 0,
                         random_height(operand, rank));
    }
    return (Factors){sides[FEATURES], sides[SAMPLES]};
}

/* One side of the singular vectors, on its way to being a start. */
typedef struct Rectifying {
    Factor factor;
    Random stream;
    double *positive, *negative; /* the squared norms of each component's two parts */
    double *multipliers;         /* their signs pick the part */
    double *fills;               /* the height of the random values that replace zeros */
} Rectifying;

static Rectifying measure_parts(Runtime *runtime, Factor factor, Random stream)
{
    int64_t rank = factor.rank, grain = grain_for(rank);
    double *restrict positive = ALLOCATE(runtime, double, 4 * rank);
    double *restrict negative = positive + rank;

    for (int32_t i = 0; i < factor.count; i++) {
        if (i % grain == 0)
            runtime->poll(runtime);
        for (int c = 0; c < rank; c++) {
            double value = factor_get(&factor, i, c), square = value * value;
            double signed_square = value * fabs(value);

            positive[c] += (square + signed_square) / 2;
            negative[c] += (square - signed_square) / 2;
        }
    }
    return (Rectifying){.factor = factor,
                        .stream = stream,
                        .positive = positive,
                        .negative = negative,
                        .multipliers = negative + rank,
                        .fills = negative + 2 * rank};
}

static void rectify_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Rectifying self = *(const Rectifying *)argument;
    int rank = self.factor.rank;

    for (int64_t i = first; i < end; i++) {
        for (int c = 0; c < rank; c++) {
            double value = factor_get(&self.factor, i, c) * self.multipliers[c];

            value = (value + fabs(value)) / 2;
            if (self.fills[c] > 0 && value == 0)
                value = self.fills[c] * random_uniform(self.stream, i * rank + c);
            factor_set(&self.factor, i, c, value);
        }
    }
}

/* Drops the oversampled components. */
static Factor leading_components(Runtime *runtime, Factor *wide, int rank, bool keeps_wide)
{
    Factor leading = factor_create(runtime, wide->count, rank, wide->precision);

    factor_assign(runtime, &leading, wide);
    if (!keeps_wide)
        factor_release(runtime, wide);
    return leading;
}

/*
 * NNDSVD (Boutsidis and Gallopoulos): of each singular pair, keep the positive parts or the
 * negative parts, whichever weigh more, at equal norms. A pair with neither starts at random.
 */
Factors start_nndsvd(Runtime *runtime, const Operand *operand, int rank, Random stream,
                     bool fill_zeros, Factors *svd)
{
    Factors wide = randomized_svd(runtime, operand, rank, random_branch(stream, 2));
    Factors factors = {leading_components(runtime, &wide.basis, rank, svd), {0}};
    factors.scores = leading_components(runtime, &wide.scores, rank, svd);
    if (svd)
        *svd = wide;

    Rectifying sides[2];

    sides[FEATURES] = measure_parts(runtime, factors.basis, random_branch(stream, FEATURES));
    sides[SAMPLES] = measure_parts(runtime, factors.scores, random_branch(stream, SAMPLES));
    for (int c = 0; c < rank; c++) {
        double positive = sides[FEATURES].positive[c] * sides[SAMPLES].positive[c];
        double negative = sides[FEATURES].negative[c] * sides[SAMPLES].negative[c];
        double norm = pow(fmax(positive, negative), 0.25);

        for (Side side = FEATURES; side <= SAMPLES; side++) {
            const Rectifying *own = &sides[side];

            if (norm > 0)
                own->multipliers[c] = positive >= negative ? norm / sqrt(own->positive[c])
                                                           : -norm / sqrt(own->negative[c]);
            if (norm == 0 || fill_zeros)
                own->fills[c] = FILL_FRACTION * random_height(operand, rank);
        }
    }
    for (Side side = FEATURES; side <= SAMPLES; side++) {
        runtime->parallel_for(runtime, operand->count[side], grain_for(rank), rectify_rows,
                              &sides[side]);
        RELEASE(runtime, sides[side].positive);
    }
    return factors;
}
