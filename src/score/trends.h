/* How many samples each component has in each day, week, month or year. */
#pragma once

#include "score/sources.h"

typedef enum Period { PERIOD_DAY, PERIOD_WEEK, PERIOD_MONTH, PERIOD_YEAR } Period;

typedef struct Trends {
    OpenModel *open;
    Interner *days;
    int64 *by_day; /* a row for each day: its components' samples, and then all */
    int64_t room;

    /* Once it has ended. The periods run from the first to the last day. */
    Period period;
    int n_periods;
    int32 first_day, last_day;
    int64 *counts; /* a row for each period, like those of the days */
} Trends;

Trends trends_create(OpenModel *open);
void trends_add(Trends *self, const ScoredBatch *batch);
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
Rise rise_of(const Trends *self, int component);
