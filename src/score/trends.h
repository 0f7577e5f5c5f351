/* How many samples each component has in each day, week, month or year. */
#pragma once

#include "score/cells.h"
#include "score/sources.h"

typedef enum Period { PERIOD_DAY, PERIOD_WEEK, PERIOD_MONTH, PERIOD_YEAR } Period;

typedef struct Trends {
    OpenModel *open;
    Interner *days;
    int64 *by_day; /* a row for each day: its components' samples, and then all */
    int64_t room;
    Cells cells; /* the same by group too */

    /* Once it has ended. The periods run from the first to the last day. */
    Period period;
    int n_periods;
    int32 first_day, last_day;
    int64 *counts;     /* a row for each period, like those of the days */
    int64 fewest_rows; /* a period with fewer says too little to be drawn */
} Trends;

Trends trends_create(OpenModel *open);
/* The groups are by sample. */
void trends_add(Trends *self, const ScoredBatch *batch, const int32 *groups);
void trends_end(Trends *self);

/* The component may be the rank, which stands for all samples. */
int64 trend_count(const Trends *self, int period, int component);

int32 period_start(const Trends *self, int period);

/* A component's part of the samples before the last quarter of the periods, and in it. */
typedef struct Rise {
    double before, lately;
    bool is_marked; /* beyond chance, and large enough to matter */
} Rise;

int first_late_period(const Trends *self);

/*
 * Returns each component's rise. Within groups, each group's rows are compared only with its own
 * earlier ones, so that a change in the mix of the groups is no rise.
 */
Rise *rises_of(const Trends *self, bool within_groups);
