/*
 * What a classifier keeps of its samples, so that an update can tell how much a change of the
 * weights would hurt them. It holds only averages, and those of scaled values.
 */
#pragma once

#include "core/families/linear/scaling.h"

typedef struct History {
    int32_t n_features;
    double cost;   /* of the loss of a sample of weight 1 */
    bool balances; /* every label gets the same total cost */
    Scaling scaling;

    double weight;   /* of all samples */
    double *squares; /* by feature: the mean square */

    /* By label. Small entries are left out, and the others are in no order. */
    double *sizes;    /* the weight of its samples */
    Sample *means;    /* of its samples */
    Sample *activity; /* for each label, the part of them that have a loss there */
} History;

/* A history of no samples, with the settings of another. It shares that one's scaling. */
History *history_create(Runtime *runtime, const History *like, int32_t n_features, int rank);

/* What the loss of a sample of weight 1 costs, by label, where labels have these sizes. */
void find_label_costs(const History *history, const double *sizes, int rank, double *costs);

/* Makes a row the mean of itself, at this weight, and of samples with these sums. Clears the sums.
 */
void blend_row(Runtime *runtime, Sample *row, double weight, double *sums, int32_t count,
               double added_weight);

void history_reorder(History *history, const int *order, int rank);
bool history_is_in_range(const History *history, int rank);
