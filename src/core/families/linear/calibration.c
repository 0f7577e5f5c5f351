/* Newton's method on the log loss, with a normal prior that keeps separable samples finite. */
#include "core/families/linear/calibration.h"

#include "core/data/ranking.h"
#include <math.h>

#define USUAL_SLOPE 3
#define SLOPE_VARIANCE 4
#define OFFSET_VARIANCE 1

/* Margins that tell nothing still order the labels. */
#define LEAST_SLOPE 0.01

/* This part of a model's own samples have less than the usual evidence. Few of them lose much. */
#define UNUSUAL_PART 0.2
#define USUAL_EVIDENCE 1

#define MOST_STEPS 50

/* A full step can overshoot while the probabilities are still far off. */
#define LONGEST_STEP 2
#define SHORTEST_STEP 1e-3

/* The derivatives by the slope (s) and by the offset (o). */
typedef struct Derivatives {
    double s, o, ss, so, oo;
} Derivatives;

static Derivatives of_sample(const Linear *linear, const double *margins, int rank, LabelSet truth)
{
    double probabilities[MAX_RANK];
    Derivatives sum = {0};

    linear_probabilities(linear, margins, rank, probabilities);
    for (int c = 0; c < rank; c++) {
        double p = probabilities[c], variance = linear->has_sets ? p * (1 - p) : p;

        sum.s += p * margins[c];
        sum.o += p;
        sum.ss += variance * margins[c] * margins[c];
        sum.so += variance * margins[c];
        sum.oo += variance;
    }

    /* An offset makes no difference to a softmax. */
    if (!linear->has_sets)
        sum = (Derivatives){.s = sum.s, .o = 1, .ss = sum.ss - sum.s * sum.s};
    for (int32_t i = 0; i < truth.count; i++)
        sum.s -= margins[truth.members[i]];
    sum.o -= truth.count;
    return sum;
}

static Derivatives of_all(Runtime *runtime, const HeldOut *held, const Linear *prior,
                          const Linear *linear)
{
    Derivatives sum = {.s = (linear->slope - prior->slope) / SLOPE_VARIANCE,
                       .o = (linear->offset - prior->offset) / OFFSET_VARIANCE,
                       .ss = 1.0 / SLOPE_VARIANCE,
                       .oo = 1.0 / OFFSET_VARIANCE};
    double mean_weight = 0;

    for (int32_t row = 0; row < held->margins.count; row++)
        mean_weight += held->weights[held->samples[row]] / held->margins.count;
    for (int32_t row = 0; row < held->margins.count; row++) {
        double weight = held->weights[held->samples[row]] / mean_weight;
        Derivatives own = of_sample(linear, factor_row(&held->margins, row), held->margins.rank,
                                    target_labels(held->targets, held->samples[row]));

        sum.s += weight * own.s;
        sum.o += weight * own.o;
        sum.ss += weight * own.ss;
        sum.so += weight * own.so;
        sum.oo += weight * own.oo;
        runtime->poll(runtime);
    }
    return sum;
}

static void find_slope(Runtime *runtime, const HeldOut *held, const Linear *prior, Linear *linear)
{
    double reach = LONGEST_STEP, last_slope = 0, last_offset = 0;

    for (int step = 0; step < MOST_STEPS; step++) {
        Derivatives d = of_all(runtime, held, prior, linear);
        double determinant = d.ss * d.oo - d.so * d.so;
        double slope = (d.so * d.o - d.oo * d.s) / determinant;
        double offset = (d.so * d.s - d.ss * d.o) / determinant;

        if (linear->slope + slope < LEAST_SLOPE) {
            slope = LEAST_SLOPE - linear->slope;
            offset = -(d.o + d.so * slope) / d.oo;
        }

        double length = hypot(slope, offset);

        if (!(length > SHORTEST_STEP && isfinite(length)))
            break;

        /* Steps that turn back get shorter, so that they cannot go round in a circle. */
        reach /= slope * last_slope + offset * last_offset < 0 ? 2 : 1;
        linear->slope += last_slope = slope * fmin(1, reach / length);
        linear->offset += last_offset = offset * fmin(1, reach / length);
    }
}

static double find_usual_evidence(Runtime *runtime, const HeldOut *held)
{
    Ranking lowest = ranking_create(runtime, held->margins.count);
    double left = 0, evidence = 0;

    for (int32_t row = 0; row < held->margins.count; row++) {
        int32_t j = held->samples[row];

        ranking_offer(&lowest,
                      -linear_evidence(factor_row(&held->margins, row), held->margins.rank,
                                       held->matrix->samples[j].unknown),
                      j);
        left += UNUSUAL_PART * held->weights[j];
        runtime->poll(runtime);
    }
    ranking_sort(&lowest);
    for (int32_t place = 0; place < lowest.count && left > 0;
         left -= held->weights[lowest.items[place++].index])
        evidence = -lowest.items[place].value;
    RELEASE(runtime, lowest.items);
    return evidence;
}

Linear *linear_create(Runtime *runtime, const Targets *targets, History *history)
{
    Linear *linear = ALLOCATE(runtime, Linear, 1);

    *linear = (Linear){
        targets->sets != NULL, USUAL_SLOPE, 0, ALLOCATE(runtime, double, targets->n_labels),
        USUAL_EVIDENCE,        history};
    return linear;
}

void calibrate(Runtime *runtime, const HeldOut *held, double part, Linear *linear)
{
    Linear found = *linear;

    if (held->margins.count == 0)
        return;
    find_slope(runtime, held, linear, &found);
    linear->slope += part * (found.slope - linear->slope);
    linear->offset += part * (found.offset - linear->offset);
    linear->usual_evidence =
        fmin(2, (1 - part) * linear->usual_evidence + part * find_usual_evidence(runtime, held));
}
