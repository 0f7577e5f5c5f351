/* A measure by topic: which topics pull it down most, and each one's mean with its interval. */
#include "postgres.h"

#include <math.h>

#include "report/rows.h"

#define MOST_PULLING 3
#define QUOTES 2
#define MOST_DECIMALS 9

/* The digits go down to about a hundredth of the measure's spread. */
static const char *spell_size(const Findings *self, double size)
{
    double spread = moments_spread(self->breakdown.measure);
    double decimals = spread > 0 ? fmax(0, 2 - floor(log10(spread) + 0.3)) : 2;

    if (self->measures_truth)
        return psprintf("%.1f%%", 100 * size);
    if (decimals > MOST_DECIMALS || !(size < 1e15))
        return psprintf("%.3g", size);
    return decimals == 0 ? spell_count(llround(size)) : psprintf("%.*f", (int)decimals, size);
}

/* What rounds to 0 has no sign. */
static const char *spell_with_sign(const Findings *self, double value, const char *plus)
{
    const char *size = spell_size(self, fabs(value));

    return psprintf("%s%s", !strpbrk(size, "123456789") ? "" : value < 0 ? "&minus;" : plus, size);
}

const char *spell_measure(const Findings *self, double value)
{
    return spell_with_sign(self, value, "");
}

/* By how much a topic's rows change the mean of all. */
static double pull_of(const Breakdown *breakdown, int component)
{
    double rest = mean_without(breakdown->measures[component], breakdown->measure);

    return isnan(rest) ? 0 : (double)(breakdown->measure.mean - rest);
}

/* Quotes those of a topic's typical rows whose measure is lowest. */
static void write_low_examples(const Findings *self, int component)
{
    const Picks *typical = &self->summary.themes[component].typical;
    Ranking lowest = ranking_create(self->page->runtime, QUOTES);

    for (int32 i = 0; i < typical->count; i++)
        if (!isnan(typical->members[i].measure))
            ranking_offer(&lowest, -typical->members[i].measure, i);
    ranking_sort(&lowest);
    for (int32 place = 0; place < lowest.count; place++)
        write_examples(self->page, &typical->members[lowest.items[place].index], 1);
}

static void write_pulling_card(const Findings *self, int component)
{
    const HtmlPage *page = self->page;
    Moments own = self->breakdown.measures[component], all = self->breakdown.measure;

    WRITE(page, "<article class=\"pulling\"><h4>");
    write_topic_link(self, component);
    WRITE(page,
          "</h4><p><strong>%s</strong> on average in %s rows. Without them the mean would be %s, "
          "not %s.</p>",
          spell_measure(self, (double)own.mean), spell_count(own.count),
          spell_measure(self, mean_without(own, all)), spell_measure(self, (double)all.mean));
    write_standouts_of(self, component);
    write_low_examples(self, component);
    WRITE(page, "</article>\n");
}

static void write_pulling(const Findings *self, const Ranking *by_pull)
{
    const Breakdown *breakdown = &self->breakdown;
    int count = 0;

    WRITE(self->page, "<h2>What pulls ");
    write_name(self->page, self->facets[FACET_MEASURE]);
    WRITE(self->page, " down most</h2>\n<div class=\"cards wide\">\n");
    for (const Ranked *each = by_pull->items;
         each < by_pull->items + by_pull->count && count < MOST_PULLING; each++) {
        if (each->value > 0 && each->index < breakdown->rank &&
            differs_clearly(breakdown->measures[each->index], breakdown->measure, by_pull->count)) {
            write_pulling_card(self, each->index);
            count++;
        }
    }
    WRITE(self->page, "</div>\n%s",
          count == 0 ? "<p>No topic&#39;s mean is clearly below the others&#39;.</p>\n" : "");
}

typedef struct Axis {
    long double low, high;
} Axis;

/* The means set the scale. A few rows have a wide interval, which is cut off. */
static Axis axis_of(const Breakdown *breakdown, const Ranking *topics)
{
    Axis axis = {breakdown->measure.mean, breakdown->measure.mean};

    for (const Ranked *each = topics->items; each < topics->items + topics->count; each++) {
        Moments own = breakdown->measures[each->index];
        double margin =
            fmin(margin_of(own, breakdown->measure), moments_spread(breakdown->measure) / 4);

        axis = (Axis){fminl(axis.low, own.mean - margin), fmaxl(axis.high, own.mean + margin)};
    }
    return axis;
}

static double place_on(Axis axis, long double value)
{
    return axis.high > axis.low
               ? (double)fmaxl(0, fminl(100, 100 * (value - axis.low) / (axis.high - axis.low)))
               : 50;
}

static void write_mean(const Findings *self, Axis axis, int component)
{
    const HtmlPage *page = self->page;
    Moments own = self->breakdown.measures[component], all = self->breakdown.measure;
    double margin = margin_of(own, all);
    bool is_clear = differs_clearly(own, all, self->breakdown.rank);

    WRITE(page, "<tr><td>");
    write_topic_link(self, component);
    WRITE(page, "</td><td class=\"extra\">%s</td><td>%s <small>&plusmn;%s</small></td>",
          spell_count(own.count), spell_measure(self, (double)own.mean),
          spell_measure(self, margin));
    WRITE(page,
          "<td><div class=\"interval%s\" "
          "style=\"--all:%.1f%%;--from:%.1f%%;--to:%.1f%%;--at:%.1f%%\"></div></td><td>%s</td></"
          "tr>\n",
          !is_clear             ? ""
          : own.mean < all.mean ? " below"
                                : " above",
          place_on(axis, all.mean), place_on(axis, own.mean - margin),
          place_on(axis, own.mean + margin), place_on(axis, own.mean),
          spell_with_sign(self, pull_of(&self->breakdown, component), "+"));
}

void write_measure(const Findings *self)
{
    const Breakdown *breakdown = &self->breakdown;
    Ranking by_pull = ranking_create(self->page->runtime, breakdown->rank + 1);

    for (int c = 0; c <= breakdown->rank; c++)
        if (breakdown->measures[c].count > 0)
            ranking_offer(&by_pull, -pull_of(breakdown, c), c);
    ranking_sort(&by_pull);
    write_pulling(self, &by_pull);

    Axis axis = axis_of(breakdown, &by_pull);

    WRITE(self->page, "<h2>Mean ");
    write_name(self->page, self->facets[FACET_MEASURE]);
    WRITE(self->page,
          " by topic</h2>\n<p>Each mean has its 95%% interval, and the line is the mean of all, "
          "%s. The pull is what a topic&#39;s rows do to that mean.</p>\n"
          "<table class=\"figures means\"><tr><th>Topic</th><th "
          "class=\"extra\">Rows</th><th class=\"mean\">Mean</th><th "
          "class=\"long\"></th><th>Pull</th></tr>\n",
          spell_measure(self, (double)breakdown->measure.mean));
    for (int32 place = 0; place < by_pull.count; place++)
        write_mean(self, axis, by_pull.items[place].index);
    WRITE(self->page, "</table>\n");
}
