/* One component for each label: the mean of its samples. Scores are projections on those. */
#pragma once

#include "core/fit/family.h"

extern const Family centroid_family;

/* The state. Models of format 1 have none. */
typedef struct Centroids {
    double *sizes; /* by component: the weight of its samples */
} Centroids;
