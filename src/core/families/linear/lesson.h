/* Labelled samples as a classifier learns them: scaled, and each with a cost. */
#pragma once

#include "core/data/labels.h"
#include "core/families/linear/history.h"
#include "core/linalg/operand.h"

typedef struct Lesson {
    const Matrix *matrix;
    const Targets *targets;

    /* By sample. One that teaches nothing has the weight 0. */
    double *weights, *costs;
    double *squares;      /* of its norm */
    const Sample *scaled; /* sparse, without tails; the matrix's own, where that needs no change */
    int64_t n_entries;    /* of those that teach, with the intercept's */
    Precision precision;

    int32_t *samples; /* those that teach */
    int32_t count;
    double weight; /* of them all */
    double *sizes; /* by label */
} Lesson;

/* Finds the samples that teach, and their weights. */
Lesson lesson_begin(Runtime *runtime, const Matrix *matrix, const Targets *targets);

/* Sets the costs and the scaled samples. Values may go so many times as far as the scaling's reach.
 */
void lesson_prepare(Runtime *runtime, Lesson *lesson, const History *history, double reach,
                    Precision precision);

void lesson_release(Runtime *runtime, Lesson *lesson);

/* Every sample also has this entry, after those of the features. */
static inline Entry intercept_entry(const Lesson *lesson)
{
    return (Entry){lesson->matrix->n_features, INTERCEPT_VALUE};
}

/* The cost of a sample with this weight and these labels. One with several takes their mean. */
double sample_cost(double weight, LabelSet labels, const double *label_costs, double plain_cost);

/* Below this size a weight is dropped, which keeps a large model sparse. */
double negligible_weight(const Lesson *lesson, double tolerance);

/* Adds the samples to the history, with the margins that they have once they are learned. */
void lesson_remember(Runtime *runtime, const Lesson *lesson, const Factor *margins,
                     History *history);

/* How far a margin falls short of 1 for a label that the sample has, or of −1 for another. */
static inline double shortfall(double margin, double sign)
{
    return sign * margin < 1 ? 1 - sign * margin : 0;
}

static inline void find_signs(LabelSet labels, int rank, double *signs)
{
    for (int c = 0; c < rank; c++)
        signs[c] = -1;
    for (int32_t i = 0; i < labels.count; i++)
        signs[labels.members[i]] = 1;
}
