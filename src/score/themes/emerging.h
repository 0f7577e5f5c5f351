/* Themes that are far commoner in a source than in what a model has learned. */
#pragma once

#include "score/sources.h"
#include "score/themes/theme.h"

#define EMERGING_EXAMPLES 3

typedef struct Emerging {
    int count;
    Theme *themes; /* the most marked first */
    double *lifts;
    double fraction; /* of the source's samples that were looked at */
} Emerging;

Emerging find_emerging(OpenModel *open, Source *source, int32 most);
