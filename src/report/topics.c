/* What rows are about: the topics that are rising, all of them in a table, and a card for each. */
#include "postgres.h"

#include "utils/datetime.h"

#include "report/rows.h"

#define MOST_RISING 6

static const char *const period_names[] = {"day", "week", "month", "year"};

typedef struct Topics {
    const HtmlPage *page;
    const TopicSummary *summary;
    const Trends *trends;
    int64 n_samples;
    Ranking by_size;
} Topics;

static const char *spell_day(int32 day)
{
    int year, month, day_of_month;

    j2date(day + POSTGRES_EPOCH_JDATE, &year, &month, &day_of_month);
    return psprintf("%d&nbsp;%s&nbsp;%d%s", day_of_month, months[month - 1],
                    year > 0 ? year : 1 - year, year > 0 ? "" : "&nbsp;BC");
}

static bool has_trends(const Topics *self)
{
    return self->trends->n_periods > 1;
}

/* Returns a topic's part of a period's rows, or NaN for a period without rows. */
static double part_in(const Topics *self, int period, int component)
{
    int64 all = trend_count(self->trends, period, shown_rank(self->page->model));

    return all > 0 ? (double)trend_count(self->trends, period, component) / (double)all : NAN;
}

/* Returns the top of a topic's chart, which is never 0. */
static double largest_part(const Topics *self, int component)
{
    double largest = 0.001;

    for (int period = 0; period < self->trends->n_periods; period++)
        largest = fmax(largest, part_in(self, period, component));
    return largest;
}

/* Draws a topic's part of the rows over the periods, inside an SVG that the caller has begun. */
static void write_line(const Topics *self, int component)
{
    double largest = largest_part(self, component);

    WRITE(self->page, "<polyline points=\"");
    for (int period = 0; period < self->trends->n_periods; period++)
        if (!isnan(part_in(self, period, component)))
            WRITE(self->page, "%.1f,%.1f ", 100.0 * period / (self->trends->n_periods - 1),
                  100 - 100 * part_in(self, period, component) / largest);
    WRITE(self->page, "\"/>");
}

static void write_trend(const Topics *self, int component)
{
    WRITE(self->page, "<div class=\"trend\"><small>Share of each %s&#39;s rows</small>",
          period_names[self->trends->period]);
    begin_chart(self->page, psprintf("%.1f%%", 100 * largest_part(self, component)), "0%", "Trend");
    write_line(self, component);
    end_chart(self->page, spell_day(self->trends->first_day), "",
              spell_day(self->trends->last_day));
    WRITE(self->page, "</div>");
}

static void write_link(const Topics *self, int component)
{
    WRITE(self->page, "<a href=\"#c%d\">", component + 1);
    write_name(self->page, self->summary->titles[component]);
    WRITE(self->page, "</a>");
}

static void write_rising(const Topics *self)
{
    const HtmlPage *page = self->page;
    const char *since = spell_day(period_start(self->trends, first_late_period(self->trends)));
    Ranking rising = ranking_create(page->runtime, MOST_RISING);

    for (int c = 0; c < shown_rank(page->model); c++) {
        Rise rise = rise_of(self->trends, c);

        if (rise.is_marked)
            ranking_offer(&rising, rise.lately - rise.before, c);
    }
    ranking_sort(&rising);
    WRITE(page, "<h2>Rising</h2>\n");
    if (rising.count == 0)
        WRITE(page, "<p>No topic has a clearly larger share of the rows since %s.</p>\n", since);
    WRITE(page, "<div class=\"cards wide\">\n");
    for (const Ranked *each = rising.items; each < rising.items + rising.count; each++) {
        Rise rise = rise_of(self->trends, each->index);

        WRITE(page, "<article class=\"rising\"><h4>");
        write_link(self, each->index);
        WRITE(page,
              "</h4><p><strong>%.1f%%</strong> of the rows since %s, up from %.1f%% before</p>",
              100 * rise.lately, since, 100 * rise.before);
        write_trend(self, each->index);
        WRITE(page, "</article>\n");
    }
    WRITE(page, "</div>\n");
}

static void write_table(const Topics *self)
{
    const HtmlPage *page = self->page;

    WRITE(page,
          "<h2>Topics by size</h2>\n<table class=\"figures\"><tr><th>Topic</th><th>Rows</th><th "
          "class=\"long\">Share of all rows</th>%s</tr>\n",
          has_trends(self) ? "<th>Trend</th>" : "");
    for (const Ranked *each = self->by_size.items; each < self->by_size.items + self->by_size.count;
         each++) {
        WRITE(page, "<tr><td>");
        write_link(self, each->index);
        WRITE(page, "</td><td>%s</td>", spell_count((int64)each->value));
        write_part(page, (int64)each->value, self->n_samples,
                   self->by_size.items[0].value / (double)self->n_samples);
        if (has_trends(self)) {
            WRITE(page, "<td><svg class=\"spark\" viewBox=\"0 0 100 100\" "
                        "preserveAspectRatio=\"none\" aria-label=\"Trend\">");
            write_line(self, each->index);
            WRITE(page, "</svg></td>");
        }
        WRITE(page, "</tr>\n");
    }
    WRITE(page, "</table>\n");
}

static void write_card(const Topics *self, int component)
{
    const HtmlPage *page = self->page;
    Theme *theme = &self->summary->themes[component];
    ListCell *phrase;

    WRITE(page, "<article id=\"c%d\"><h4>", component + 1);
    write_name(page, self->summary->titles[component]);
    WRITE(page, "</h4><p>Topic %d: %s rows, %.1f%% of all</p><p class=\"phrases\">", component + 1,
          spell_count(theme->n_samples), 100 * (double)theme->n_samples / (double)self->n_samples);
    foreach (phrase, theme->phrases)
        write_name(page, lfirst(phrase));
    WRITE(page, "</p>");
    write_examples(page, theme->typical.members, theme_choose_examples(theme, self->summary->top));
    if (has_trends(self))
        write_trend(self, component);
    WRITE(page, "</article>\n");
}

void write_topics(const HtmlPage *page, const TopicSummary *summary, const Trends *trends,
                  int64 n_samples)
{
    Topics self = {page, summary, trends, n_samples,
                   ranking_create(page->runtime, shown_rank(page->model))};
    int64 n_left = n_samples, n_undated = n_samples;

    for (int c = 0; c < shown_rank(page->model); c++) {
        if (summary->themes[c].n_samples > 0)
            ranking_offer(&self.by_size, (double)summary->themes[c].n_samples, c);
        n_left -= summary->themes[c].n_samples;
    }
    for (int period = 0; period < trends->n_periods; period++)
        n_undated -= trend_count(trends, period, shown_rank(page->model));
    ranking_sort(&self.by_size);
    WRITE(page, "<dl class=\"lead\">\n");
    write_fact(page, "Rows", spell_count(n_samples));
    write_fact(page, "Topics", spell_count(self.by_size.count));
    if (n_left > 0)
        write_fact(page, "Rows with no topic", spell_count(n_left));
    if (trends->n_periods > 0)
        WRITE(page, "<div><dt>From</dt><dd>%s</dd></div><div><dt>To</dt><dd>%s</dd></div>\n",
              spell_day(trends->first_day), spell_day(trends->last_day));
    if (trends->n_periods > 0 && n_undated > 0)
        write_fact(page, "Rows with another date or none", spell_count(n_undated));
    WRITE(page, "</dl>\n");
    if (self.by_size.count == 0)
        return;
    if (has_trends(&self))
        write_rising(&self);
    write_table(&self);
    WRITE(page, "<h2>In their own words</h2>\n<div class=\"cards wide\">\n");
    for (int32 i = 0; i < self.by_size.count; i++)
        write_card(&self, self.by_size.items[i].index);
    WRITE(page, "</div>\n");
}
