/* A source's rows by topic and by group: how many they are, and what their measure is. */
#pragma once

#include "input/label_names.h"
#include "score/cells.h"
#include "score/measures.h"
#include "score/sources.h"

/* Group 0 is the rows that have none. */
typedef struct RowGroup {
    const char *name; /* UTF-8, once the breakdown has ended; NULL for group 0 */
    int64 n_samples;
    Moments measure;

    /* Once the breakdown has ended: the topic that clearly pulls the group's mean down most. */
    int puller;
    Moments pulled; /* which has no rows if there is none */
} RowGroup;

/* A topic that is commoner in a group than chance explains. */
typedef struct Standout {
    int32 group;
    int component;
    int64 count;
    double part, elsewhere; /* of the group's rows, and of all others */
    double surprise;
} Standout;

/* The component may be the rank here, which stands for the rows with no topic. */
typedef struct Breakdown {
    Runtime *runtime;
    int rank;
    int64 n_samples, *sizes; /* by component */
    Moments measure, *measures;
    LabelNames *names;
    RowGroup *groups;
    int32 n_groups;
    int64_t room;
    Cells cells;
    Moments *cell_measures;
    int64_t room_for_cells;

    /* Once it has ended: the most surprising first. */
    Standout *standouts;
    int32 n_standouts;
} Breakdown;

Breakdown breakdown_create(Runtime *runtime, int rank);

/* Returns each sample's group, in the batch's memory. */
const int32 *breakdown_add(Breakdown *self, const ScoredBatch *batch);
void breakdown_end(Breakdown *self);
