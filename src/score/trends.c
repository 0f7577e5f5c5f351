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

Trends trends_create(OpenModel *open)
{
    return (Trends){open, interner_create(&open->job->runtime, 0)};
}

void trends_add(Trends *self, const ScoredBatch *batch)
{
    int rank = scores_shown(&batch->scores);

    for (int32 j = 0; j < batch->scores.values.count; j++) {
        CHECK_FOR_INTERRUPTS();
        if (isnan(batch->dataset->days[j]))
            continue;

        int32 day = (int32)batch->dataset->days[j];
        int64 row = (int64)interner_add(self->days, (char *)&day, sizeof(day)) * (rank + 1);
        int c = scores_strongest(&batch->scores, j);

        RESERVE(&self->open->job->runtime, self->by_day, self->room, row + rank + 1);
        self->by_day[row + rank]++;
        if (c >= 0)
            self->by_day[row + c]++;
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

/* The day that has this part of the samples beyond it: after it for the sign 1, or before for −1.
 */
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
}

int64 trend_count(const Trends *self, int period, int component)
{
    return self->counts[period * (shown_rank(self->open->model) + 1) + component];
}

int first_late_period(const Trends *self)
{
    return self->n_periods - Max(1, self->n_periods / 4);
}

Rise rise_of(const Trends *self, int component)
{
    double own[2] = {0}, all[2] = {0};

    for (int period = 0; period < self->n_periods; period++) {
        own[period >= first_late_period(self)] += (double)trend_count(self, period, component);
        all[period >= first_late_period(self)] +=
            (double)trend_count(self, period, shown_rank(self->open->model));
    }
    if (all[0] == 0 || all[1] == 0)
        return (Rise){0};

    Rise rise = {own[0] / all[0], own[1] / all[1]};
    double overall = (own[0] + own[1]) / (all[0] + all[1]);
    double error = sqrt(overall * (1 - overall) * (1 / all[0] + 1 / all[1]));

    rise.is_marked = rise.lately - rise.before > LEAST_SURPRISE * error &&
                     rise.lately >= LEAST_RISE * rise.before;
    return rise;
}
