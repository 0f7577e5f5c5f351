#include "postgres.h"

#include "score/measures.h"

#include <math.h>

/* A few rows may agree by chance, so a part's variance also counts so many rows of the whole's. */
#define BORROWED_ROWS 4
#define NORMAL_95 1.96

/* Means that agree in all the digits of a double differ only by rounding. */
#define ROUNDING 1e-15

void moments_add(Moments *self, double value)
{
    long double before = value - self->mean;

    if (isnan(value))
        return;

    long double step = before / ++self->count, square = before * (before - step);

    self->mean += step;
    self->cubes += step * (square * (self->count - 2) - 3 * self->squares);
    self->squares += square;
}

static long double variance_of(Moments self)
{
    return self.squares / Max(1, self.count - 1);
}

double moments_spread(Moments self)
{
    return (double)sqrtl(variance_of(self));
}

/* The quantile of Student's t is the first two terms of its series. */
double margin_of(Moments part, Moments whole)
{
    double degrees = (double)part.count - 1 + BORROWED_ROWS, z = NORMAL_95;
    double t = z + (pow(z, 3) + z) / (4 * degrees) +
               (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * degrees * degrees);

    return (double)(t * sqrtl((part.squares + BORROWED_ROWS * variance_of(whole)) / degrees /
                              Max(1, part.count)));
}

double mean_without(Moments part, Moments whole)
{
    return part.count < whole.count ? (double)(whole.mean + (whole.mean - part.mean) * part.count /
                                                                (whole.count - part.count))
                                    : NAN;
}

/*
 * Towards the long tail of a skewed measure, chance goes farther than the variance tells. This is
 * the factor by which Bennett's bound, with the skew as its scale, is wider than the normal one.
 */
static long double tail_factor(Moments whole, long double distance)
{
    long double reach = whole.cubes / whole.squares * distance / variance_of(whole);

    return reach > 1e-6 ? reach * reach / 2 / ((1 + reach) * log1pl(reach) - reach) : 1;
}

/* Were the part drawn at random from the whole, its mean would have this error. */
bool differs_clearly(Moments part, Moments whole, double n_parts)
{
    long double distance = part.mean - whole.mean;

    return part.count > 1 && part.count < whole.count &&
           fabsl(distance) > ROUNDING * fabsl(whole.mean) &&
           distance * distance * part.count > 2 * log(20 * n_parts) * variance_of(whole) *
                                                  tail_factor(whole, distance) *
                                                  (whole.count - part.count) / whole.count;
}
