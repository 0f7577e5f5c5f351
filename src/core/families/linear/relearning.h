/* New weights that suit a lesson, and stay near the old ones as far as a history asks for it. */
#pragma once

#include "core/families/linear/lesson.h"

typedef struct Relearning Relearning;

/* The weights and the intercepts are for scaled samples. It borrows all that it is given. */
Relearning *relearning_begin(Runtime *runtime, const Lesson *lesson, const History *history,
                             const Factor *of_margins, const Factor *weights, double *intercepts);

/* Goes on from the last call, with these costs by sample. Returns the samples' margins, which it
 * keeps. */
Factor relearning_run(Relearning *self, const double *costs, double tolerance, int max_iterations);

/* Writes the weights back, with zeros for those below the least. Returns the objective. */
double relearning_end(Relearning *self, double least);
