/* How far a step is pushed along its last move. It grows while that helps (Ang and Gillis). */
#pragma once

#include <math.h>

typedef struct Momentum {
    double value, ceiling;
    double growth, shrink;
    double ceiling_growth; /* 0 for a ceiling that never moves */
} Momentum;

static inline void momentum_after_gain(Momentum *momentum)
{
    momentum->value = fmin(momentum->ceiling, momentum->value * momentum->growth);
    if (momentum->ceiling_growth > 0)
        momentum->ceiling = fmin(1, momentum->ceiling * momentum->ceiling_growth);
}

static inline void momentum_after_loss(Momentum *momentum)
{
    if (momentum->ceiling_growth > 0)
        momentum->ceiling = momentum->value;
    momentum->value /= momentum->shrink;
}
