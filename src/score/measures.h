/* The mean of a measure in some rows, how sure it is, and what it does to the mean of all. */
#pragma once

/* Long doubles hold the cube of any double. All zero has no rows. */
typedef struct Moments {
    int64 count;
    long double mean, squares, cubes; /* of the distances from the mean */
} Moments;

/* A NaN is no value. */
void moments_add(Moments *self, double value);

double moments_spread(Moments self);

/* Half of the 95% interval of a part's mean. */
double margin_of(Moments part, Moments whole);

/* The mean of the whole without the part, or NaN if nothing is left. */
double mean_without(Moments part, Moments whole);

/* Whether a part's mean differs from the rest's by more than chance gives one of so many parts. */
bool differs_clearly(Moments part, Moments whole, double n_parts);
