#pragma once

#include "core/data/labels.h"
#include "core/families/linear/lesson.h"
#include "core/project/basis.h"

/* Each label's weights against all other labels, as they are being fitted. */
typedef struct Separator Separator;

/* The separator borrows the lesson. */
Separator *separator_create(Runtime *runtime, const Lesson *lesson);
void separator_release(Separator *self);

/* Forgets all that has been learned. */
void separator_reset(Separator *self);

typedef struct Separation {
    int32_t *samples; /* to learn from, those of earlier calls included; they are shuffled */
    int32_t count;
    Random random;
    double tolerance; /* for the largest projected gradient of the dual */
    int max_iterations;
    double *objectives; /* optional: an estimate for each iteration */

    /* The result. */
    int iterations;
    bool converged;
} Separation;

void separator_run(Separator *self, Separation *separation);

/* One row for each of these samples, in double precision. */
Factor separator_margins(const Separator *self, const int32_t *samples, int32_t count);

/* The weights and the intercepts for scaled samples. Weights below the least become zero. */
Factor separator_weights(const Separator *self, double least, double *intercepts, double *squares);
