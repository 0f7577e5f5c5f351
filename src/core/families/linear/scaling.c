#include "core/families/linear/scaling.h"

/* The mean squared norm of rescaled samples. Above it, fits take longer and get no better. */
#define MEAN_SQUARE 4

/* A feature that varies by less than this part of its largest value is constant. */
#define LEAST_SPREAD 1e-12

/* Values beyond this many spreads are strays if some are far beyond the spread of the others. */
#define FENCE 5
#define FAR 12
#define MOST_TRIMMINGS 4

/* Many strays widen the spread. They still show if nothing is near this closer fence. */
#define CLOSE_FENCE 2

/* Values count as fractions of the largest, so that their squares neither overflow nor vanish. */
typedef struct Moments {
    double count, weight, mean, squares, low, high;
} Moments;

typedef struct Feature {
    double largest, weight;
    bool is_centered; /* one that some samples lack must keep its zeros */
    bool is_settled;
    double center, spread, reach, fence;
    Moments within, close; /* the two fences */
} Feature;

/* This is Welford's update, which is exact for a small spread around a large mean. */
static void add_value(const Feature *feature, Moments *own, double value, double weight)
{
    double before = value - own->mean;

    own->low = own->count > 0 && own->low < value ? own->low : value;
    own->high = own->count > 0 && own->high > value ? own->high : value;
    own->count++;
    own->weight += weight;
    own->mean += feature->is_centered ? before * (weight / own->weight) : 0;
    own->squares += weight * before * (value - own->mean);
}

static void add_samples(Runtime *runtime, const Matrix *matrix, const double *weights,
                        Feature *features)
{
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];

        for (int32_t i = 0; weights[j] > 0 && i < sample->count; i++) {
            Feature *own = &features[sample_feature(sample, i)];

            if (own->is_settled)
                continue;

            double value = sample_value(sample, i) / own->largest;

            if (fabs(value - own->center) <= own->fence)
                add_value(own, &own->within, value, weights[j]);
            if (fabs(value - own->center) < CLOSE_FENCE * own->spread)
                add_value(own, &own->close, value, weights[j]);
        }
        runtime->poll(runtime);
    }
}

/* Takes the moments within the fence, if they are the first or show that the others were of strays.
 */
static void settle(Feature *own)
{
    double width = own->is_centered ? own->close.high - own->close.low
                                    : fmax(own->close.high, -own->close.low);
    Moments within = own->close.squares > 0 && FAR * width < own->spread ? own->close : own->within;
    double spread = within.count > 0 ? sqrt(fmax(0, within.squares) / within.weight) : 0;
    double reach = fmax(within.high - within.mean, within.mean - within.low);
    bool is_first = isinf(own->fence);

    own->is_settled = !(spread > LEAST_SPREAD * (fabs(within.mean) + reach) &&
                        spread * own->largest > 1 / MAX_MAGNITUDE) ||
                      (!is_first && own->reach < FAR * spread);
    if (is_first || !own->is_settled)
        own->center = within.mean;
    if (own->is_settled)
        return;
    own->spread = spread;
    own->reach = is_first ? reach : reach + 2 * spread;
    /* Among few values, none can be many spreads away. */
    own->fence = spread * fmin(FENCE, fmax(2, 0.7 * sqrt(within.count)));
    own->is_settled = reach <= CLOSE_FENCE * spread;
    own->within = own->close = (Moments){0};
}

static Feature *measure_features(Runtime *runtime, const Matrix *matrix, const double *weights,
                                 double *total_weight)
{
    Feature *features = ALLOCATE(runtime, Feature, matrix->n_features);
    bool are_settled = false;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        for (int32_t i = 0; weights[j] > 0 && i < matrix->samples[j].count; i++) {
            Feature *own = &features[sample_feature(&matrix->samples[j], i)];
            double size = fabs(sample_value(&matrix->samples[j], i));

            own->largest = size > own->largest ? size : own->largest;
            own->weight += weights[j];
        }
        *total_weight += weights[j];
        runtime->poll(runtime);
    }
    for (Feature *each = features; each < features + matrix->n_features; each++)
        *each = (Feature){each->largest, each->weight, each->weight == *total_weight,
                          each->largest == 0, .fence = INFINITY};
    for (int round = 0; round <= MOST_TRIMMINGS && !are_settled; round++) {
        add_samples(runtime, matrix, weights, features);
        are_settled = true;
        for (Feature *each = features; each < features + matrix->n_features; each++) {
            if (!each->is_settled)
                settle(each);
            are_settled &= each->is_settled;
        }
    }
    return features;
}

Scaling scaling_create(Runtime *runtime, int32_t n_features)
{
    return (Scaling){ALLOCATE(runtime, double, n_features), ALLOCATE(runtime, double, n_features),
                     ALLOCATE(runtime, double, n_features)};
}

void scaling_release(Runtime *runtime, Scaling *scaling)
{
    RELEASE(runtime, scaling->centers);
    RELEASE(runtime, scaling->scales);
    RELEASE(runtime, scaling->reaches);
}

Scaling choose_scaling(Runtime *runtime, const Matrix *matrix, const double *weights)
{
    double total_weight = 0, total_squares = 0;
    Feature *features = measure_features(runtime, matrix, weights, &total_weight);
    Scaling scaling = scaling_create(runtime, matrix->n_features);

    for (int32_t i = 0; i < matrix->n_features; i++)
        total_squares += features[i].spread > 0 ? features[i].weight : 0;
    for (int32_t i = 0; i < matrix->n_features; i++) {
        scaling.centers[i] = features[i].center * features[i].largest;
        if (features[i].spread > 0) {
            scaling.scales[i] = sqrt(MEAN_SQUARE * total_weight / total_squares) /
                                (features[i].spread * features[i].largest);
            scaling.reaches[i] = features[i].reach * features[i].largest;
        }
    }
    RELEASE(runtime, features);
    return scaling;
}

void scaling_move_center(const Scaling *scaling, int32_t feature, int32_t n_features, double center)
{
    double distance = fabs(center - scaling->centers[feature]), *scale = &scaling->scales[feature];

    if (distance > LEAST_SPREAD * fabs(center) && distance > 1 / MAX_MAGNITUDE) {
        *scale = 1 / hypot(*scale > 0 ? 1 / *scale : 0,
                           distance * sqrt((double)n_features / MEAN_SQUARE) / 2);
        scaling->reaches[feature] += distance;
    }
    scaling->centers[feature] = center;
}

void weights_to_scaled(Runtime *runtime, const Scaling *scaling, const Factor *weights,
                       double *intercepts)
{
    for (int32_t i = 0; scaling->scales && i < weights->count; i++) {
        double *row = factor_row(weights, i);

        for (int c = 0; c < weights->rank; c++) {
            intercepts[c] += row[c] * scaling->centers[i];
            row[c] = scaling->scales[i] > 0 ? row[c] / scaling->scales[i] : 0;
        }
        runtime->poll(runtime);
    }
    for (int c = 0; c < weights->rank; c++)
        intercepts[c] /= INTERCEPT_VALUE;
}

void weights_from_scaled(Runtime *runtime, const Scaling *scaling, const Factor *weights,
                         double *intercepts)
{
    for (int c = 0; c < weights->rank; c++)
        intercepts[c] *= INTERCEPT_VALUE;
    for (int32_t i = 0; scaling->scales && i < weights->count; i++) {
        double *row = factor_row(weights, i);

        for (int c = 0; c < weights->rank; c++) {
            row[c] = row[c] * scaling->scales[i] + 0.0;
            intercepts[c] -= row[c] * scaling->centers[i];
        }
        runtime->poll(runtime);
    }
}
