/* Each topic's share of the rows over time, and those that are rising. */
#include "postgres.h"

#include "utils/datetime.h"

#include "report/rows.h"

#define MOST_RISING 6

static const char *const period_names[] = {"day", "week", "month", "year"};

const char *spell_day(int32 day)
{
    int year, month, day_of_month;

    j2date(day + POSTGRES_EPOCH_JDATE, &year, &month, &day_of_month);
    return psprintf("%d&nbsp;%s&nbsp;%d%s", day_of_month, months[month - 1],
                    year > 0 ? year : 1 - year, year > 0 ? "" : "&nbsp;BC");
}

/* Returns a topic's part of a period's rows, or NaN for a period with too few to tell. */
static double part_in(const Findings *self, int period, int component)
{
    int64 all = trend_count(&self->trends, period, self->breakdown.rank);

    return all >= self->trends.fewest_rows
               ? (double)trend_count(&self->trends, period, component) / (double)all
               : NAN;
}

/* Returns the top of a topic's chart, which is never 0. */
static double largest_part(const Findings *self, int component)
{
    double largest = 0.001;

    for (int period = 0; period < self->trends.n_periods; period++)
        largest = fmax(largest, part_in(self, period, component));
    return largest;
}

/* Draws a topic's part of the rows over the periods, inside an SVG that the caller has begun. */
static void write_line(const Findings *self, int component)
{
    double largest = largest_part(self, component);

    WRITE(self->page, "<polyline points=\"");
    for (int period = 0; period < self->trends.n_periods; period++)
        if (!isnan(part_in(self, period, component)))
            WRITE(self->page, "%.1f,%.1f ", 100.0 * period / (self->trends.n_periods - 1),
                  100 - 100 * part_in(self, period, component) / largest);
    WRITE(self->page, "\"/>");
}

void write_sparkline(const Findings *self, int component)
{
    WRITE(self->page, "<svg class=\"spark\" viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\" "
                      "aria-label=\"Trend\">");
    write_line(self, component);
    WRITE(self->page, "</svg>");
}

void write_trend(const Findings *self, int component)
{
    WRITE(self->page, "<div class=\"trend\"><small>Share of each %s&#39;s rows</small>",
          period_names[self->trends.period]);
    begin_chart(self->page, psprintf("%.1f%%", 100 * largest_part(self, component)), "0%", "Trend");
    write_line(self, component);
    end_chart(self->page, spell_day(self->trends.first_day), "", spell_day(self->trends.last_day));
    WRITE(self->page, "</div>");
}

/* Without this, a reader who sees a line go up would think that the page has missed it. */
static void write_false_rises(const Findings *self, const Rise *overall, const Rise *within_groups)
{
    int count = 0;

    for (int c = 0; c < self->breakdown.rank; c++) {
        if (!overall[c].is_marked || within_groups[c].is_marked)
            continue;
        if (count++ == 0) {
            WRITE(self->page, "<p>These have grown overall, but not clearly within each ");
            write_name(self->page, self->facets[FACET_GROUP]);
            WRITE(self->page, ", so the cause may be a change in the mix: ");
        }
        WRITE(self->page, "%s", count > 1 ? "; " : "");
        write_topic_link(self, c);
    }
    WRITE(self->page, "%s", count > 0 ? ".</p>\n" : "");
}

static void write_thin_periods(const Findings *self)
{
    int count = 0;

    for (int period = 0; period < self->trends.n_periods; period++)
        count += trend_count(&self->trends, period, self->breakdown.rank) > 0 &&
                 isnan(part_in(self, period, 0));
    if (count > 0)
        WRITE(self->page, "<p>The charts leave out %d %s%s with fewer than %s rows.</p>\n", count,
              period_names[self->trends.period], count == 1 ? "" : "s",
              spell_count(self->trends.fewest_rows));
}

void write_rising(const Findings *self)
{
    const HtmlPage *page = self->page;
    const char *since = spell_day(period_start(&self->trends, first_late_period(&self->trends)));
    const Rise *rises = rises_of(&self->trends, true), *overall = rises_of(&self->trends, false);
    Ranking rising = ranking_create(page->runtime, MOST_RISING);

    for (int c = 0; c < self->breakdown.rank; c++)
        if (rises[c].is_marked)
            ranking_offer(&rising, rises[c].lately - rises[c].before, c);
    ranking_sort(&rising);
    WRITE(page, "<h2>Rising</h2>\n");
    if (rising.count == 0)
        WRITE(page, "<p>No topic has been clearly rising since %s.</p>\n", since);
    WRITE(page, "<div class=\"cards wide\">\n");
    for (const Ranked *each = rising.items; each < rising.items + rising.count; each++) {
        /* A change in the mix of the groups may hide a rise from the plain shares. */
        bool is_plain = overall[each->index].lately > overall[each->index].before;
        Rise rise = (is_plain ? overall : rises)[each->index];

        WRITE(page, "<article class=\"rising\"><h4>");
        write_topic_link(self, each->index);
        WRITE(page,
              "</h4><p><strong>%.1f%%</strong> of the rows since %s, up from %.1f%% before%s</p>",
              100 * rise.lately, since, 100 * rise.before,
              is_plain ? "" : ", had the groups kept their sizes");
        write_trend(self, each->index);
        WRITE(page, "</article>\n");
    }
    WRITE(page, "</div>\n");
    if (self->facets[FACET_GROUP])
        write_false_rises(self, overall, rises);
    write_thin_periods(self);
}
