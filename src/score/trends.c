#include "postgres.h"

#include "score/trends.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/datetime.h"

#define MOST_PERIODS 45
#define MOST_YEARS 200

/* Dates beyond this part at either end may be slips, if they are far from the others. */
#define OUTER_PART 0.1
#define LEAST_REACH 7 /* days */

/* In standard errors, and as a ratio. */
#define LEAST_SURPRISE 3.5
#define LEAST_RISE 1.3

#define A_HANDFUL 30

Trends trends_create(OpenModel *open)
{
    return (Trends){open, interner_create(&open->job->runtime, 0),
                    .cells = cells_create(&open->job->runtime)};
}

void trends_add(Trends *self, const ScoredBatch *batch, const int32 *groups)
{
    int rank = scores_shown(&batch->scores);

    for (int32 j = 0; j < batch->scores.values.count; j++) {
        CHECK_FOR_INTERRUPTS();
        if (isnan(batch->dataset->facets[j].day))
            continue;

        int32 day = (int32)batch->dataset->facets[j].day;
        int64 row = (int64)interner_add(self->days, (char *)&day, sizeof(day)) * (rank + 1);
        int c = scores_strongest(&batch->scores, j);

        RESERVE(&self->open->job->runtime, self->by_day, self->room, row + rank + 1);
        self->by_day[row + rank]++;
        if (c >= 0)
            self->by_day[row + c]++;
        cells_add(&self->cells, (CellKey){groups[j], c >= 0 ? c : rank, day}, 1);
    }
}

static int32 day_at(const Trends *self, int32 number)
{
    int32 day;

    memcpy(&day, interner_key(self->days, number), sizeof(day));
    return day;
}

/* Numbers the period that a day is in. Weeks begin on Monday, as Julian day 0 does. */
static int32 period_of(Period period, int32 day)
{
    int year, month, day_of_month;

    j2date(day + POSTGRES_EPOCH_JDATE, &year, &month, &day_of_month);
    return period == PERIOD_DAY     ? day
           : period == PERIOD_WEEK  ? (day + POSTGRES_EPOCH_JDATE) / 7
           : period == PERIOD_MONTH ? MONTHS_PER_YEAR * year + month - 1
                                    : year;
}

int32 period_start(const Trends *self, int period)
{
    int32 wanted = period_of(self->period, self->first_day) + period, day = self->first_day;

    while (period_of(self->period, day) < wanted)
        day++;
    return day;
}

/* The day with this part of the samples beyond it: after it for the sign 1, and before for −1. */
static int32 outer_day(const Trends *self, int sign, double part)
{
    int width = shown_rank(self->open->model) + 1;
    Ranking days = ranking_create(&self->open->job->runtime, interner_count(self->days));
    double beyond = 0, total = 0;

    for (int32 number = 0; number < days.capacity; number++) {
        ranking_offer(&days, sign * (double)day_at(self, number), number);
        total += (double)self->by_day[(int64)(number + 1) * width - 1];
    }
    ranking_sort(&days);
    for (const Ranked *each = days.items;; each++)
        if ((beyond += (double)self->by_day[(int64)(each->index + 1) * width - 1]) > part * total)
            return day_at(self, each->index);
}

static int32 periods_between(Period period, int32 first, int32 last)
{
    return period_of(period, last) - period_of(period, first) + 1;
}

/* A thin period has a handful of rows where the usual one has more, or a tenth of its rows. */
static int64 fewest_rows(const Trends *self)
{
    Ranking sizes = ranking_create(&self->open->job->runtime, self->n_periods);
    double seen = 0, total = 0;

    for (int period = 0; period < self->n_periods; period++) {
        double size = (double)trend_count(self, period, shown_rank(self->open->model));

        ranking_offer(&sizes, size, period);
        total += size;
    }
    ranking_sort(&sizes);

    /* The usual period is that of the middle row, so that many thin ones do not pass for usual. */
    const Ranked *usual = sizes.items;

    while ((seen += usual->value) < total / 2)
        usual++;
    return (int64)fmax(
        1, fmax(fmin(A_HANDFUL, usual->value / 2), fmin(10 * A_HANDFUL, usual->value / 10)));
}

void trends_end(Trends *self)
{
    int width = shown_rank(self->open->model) + 1;

    if (interner_count(self->days) == 0)
        return;

    int32 first = outer_day(self, -1, OUTER_PART), last = outer_day(self, 1, OUTER_PART);
    int64 reach = ((int64)last - first) / 2 + LEAST_REACH;

    self->first_day = first;
    self->last_day = last;
    for (int32 number = 0; number < interner_count(self->days); number++) {
        int32 day = day_at(self, number);

        self->first_day = day >= first - reach ? Min(self->first_day, day) : self->first_day;
        self->last_day = day <= last + reach ? Max(self->last_day, day) : self->last_day;
        CHECK_FOR_INTERRUPTS();
    }
    while (self->period < PERIOD_YEAR &&
           periods_between(self->period, self->first_day, self->last_day) > MOST_PERIODS)
        self->period++;
    /* Of still more years, the latest stay. */
    while (periods_between(self->period, self->first_day, self->last_day) > MOST_YEARS)
        self->first_day = Max(self->first_day + 1, self->last_day - (MOST_YEARS + 1) * 366);
    self->n_periods = periods_between(self->period, self->first_day, self->last_day);
    self->counts = ALLOCATE(&self->open->job->runtime, int64, self->n_periods * width);
    for (int32 number = 0; number < interner_count(self->days); number++) {
        int32 day = day_at(self, number);

        for (int c = 0; day >= self->first_day && day <= self->last_day && c < width; c++)
            self->counts[(periods_between(self->period, self->first_day, day) - 1) * width + c] +=
                self->by_day[(int64)number * width + c];
        CHECK_FOR_INTERRUPTS();
    }
    self->fewest_rows = fewest_rows(self);
}

int64 trend_count(const Trends *self, int period, int component)
{
    return self->counts[period * (shown_rank(self->open->model) + 1) + component];
}

int first_late_period(const Trends *self)
{
    return self->n_periods - Max(1, self->n_periods / 4);
}

/* Adds the days up to two, with 1 for the late periods. The component past the rank is all rows. */
static Cells before_and_lately(const Trends *self, bool within_groups)
{
    Cells halves = cells_create(&self->open->job->runtime);
    int32 first_late_day = period_start(self, first_late_period(self));

    for (const Cell *each = self->cells.items; each < self->cells.items + self->cells.count;
         each++) {
        CellKey key = {within_groups ? each->key.group : 0, each->key.component,
                       each->key.day >= first_late_day};

        if (each->key.day < self->first_day || each->key.day > self->last_day)
            continue;
        cells_add(&halves, key, each->count);
        cells_add(&halves, (CellKey){key.group, key.component, !key.day}, 0);
        cells_add(&halves, (CellKey){key.group, shown_rank(self->open->model) + 1, key.day},
                  each->count);
    }
    return halves;
}

/* This is the test of Cochran, Mantel and Haenszel, whose weights also give the two parts. */
Rise *rises_of(const Trends *self, bool within_groups)
{
    Runtime *runtime = &self->open->job->runtime;
    int rank = shown_rank(self->open->model);
    Cells halves = before_and_lately(self, within_groups);
    Rise *rises = ALLOCATE(runtime, Rise, rank);
    double *variances = ALLOCATE(runtime, double, rank), total_weight = 0;

    for (const Cell *late = halves.items; late < halves.items + halves.count; late++) {
        int32 group = late->key.group, c = late->key.component;
        double n_before = (double)cells_get(&halves, (CellKey){group, rank + 1, 0}),
               n_lately = (double)cells_get(&halves, (CellKey){group, rank + 1, 1});

        CHECK_FOR_INTERRUPTS();
        if (!late->key.day || n_before == 0 || n_lately == 0)
            continue;

        double earlier = (double)cells_get(&halves, (CellKey){group, c, 0}),
               all = n_before + n_lately;
        double weight = n_before * n_lately / all, overall = (earlier + (double)late->count) / all;

        total_weight += c == rank + 1 ? weight : 0;
        if (c < rank) {
            rises[c].before += weight * earlier / n_before;
            rises[c].lately += weight * (double)late->count / n_lately;
            variances[c] += weight * overall * (1 - overall) * all / (all - 1);
        }
    }
    for (int c = 0; total_weight > 0 && c < rank; c++)
        rises[c] = (Rise){rises[c].before / total_weight, rises[c].lately / total_weight,
                          rises[c].lately - rises[c].before > LEAST_SURPRISE * sqrt(variances[c]) &&
                              rises[c].lately >= LEAST_RISE * rises[c].before};
    return rises;
}
