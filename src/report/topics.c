/* What rows are about: the leading figures, the tree of the topics, and a card for each. */
#include "postgres.h"

#include "report/rows.h"
#include "score/themes/tree.h"

void write_topic_link(const Findings *self, int component)
{
    WRITE(self->page, "<a href=\"#c%d\">", component < self->breakdown.rank ? component + 1 : 0);
    write_name(self->page,
               component < self->breakdown.rank ? self->summary.titles[component] : "no topic");
    WRITE(self->page, "</a>");
}

static void write_lead(const Findings *self, int n_topics)
{
    const HtmlPage *page = self->page;
    const Breakdown *breakdown = &self->breakdown;
    const Trends *trends = &self->trends;
    int64 n_undated = breakdown->n_samples;

    for (int period = 0; period < trends->n_periods; period++)
        n_undated -= trend_count(trends, period, breakdown->rank);
    WRITE(page, "<dl class=\"lead\">\n");
    write_fact(page, "Rows", spell_count(breakdown->n_samples));
    write_fact(page, "Topics", spell_count(n_topics));
    if (breakdown->measure.count > 0) {
        WRITE(page, "<div><dt>Mean ");
        write_name(page, self->facets[FACET_MEASURE]);
        WRITE(page, "</dt><dd>%s</dd></div>\n",
              spell_measure(self, (double)breakdown->measure.mean));
    }
    if (trends->n_periods > 0)
        WRITE(page, "<div><dt>From</dt><dd>%s</dd></div><div><dt>To</dt><dd>%s</dd></div>\n",
              spell_day(trends->first_day), spell_day(trends->last_day));
    if (breakdown->sizes[breakdown->rank] > 0)
        write_fact(page, "Rows with no topic", spell_count(breakdown->sizes[breakdown->rank]));
    if (self->facets[FACET_TIME] && n_undated > 0)
        write_fact(page, "Rows with another date or none", spell_count(n_undated));
    if (self->facets[FACET_GROUP] && breakdown->groups[0].n_samples > 0)
        write_fact(page, psprintf("Rows with no %s", self->facets[FACET_GROUP]),
                   spell_count(breakdown->groups[0].n_samples));
    if (self->facets[FACET_MEASURE] && breakdown->measure.count < breakdown->n_samples)
        write_fact(page, psprintf("Rows with no %s", self->facets[FACET_MEASURE]),
                   spell_count(breakdown->n_samples - breakdown->measure.count));
    WRITE(page, "</dl>\n");
}

/* Ends a row of the table of sizes. A branch of the tree has no component. */
static void write_size(const Findings *self, int64 size, int64 largest, int component)
{
    WRITE(self->page, "</td><td>%s</td>", spell_count(size));
    write_part(self->page, size, self->breakdown.n_samples,
               (double)largest / (double)self->breakdown.n_samples);
    if (has_trends(self)) {
        WRITE(self->page, "<td>");
        if (component >= 0 && component < self->breakdown.rank)
            write_sparkline(self, component);
        WRITE(self->page, "</td>");
    }
    WRITE(self->page, "</tr>\n");
}

/* The nodes of the model's tree, with the rows of this source, and the largest first. */
typedef struct Branches {
    Tree tree;
    Ranking by_size;
    int64 largest;
} Branches;

static Branches measure_branches(const Findings *self)
{
    Runtime *runtime = self->page->runtime;
    Branches branches = {model_tree(self->summary.open)};
    const TreeNode *nodes = branches.tree.nodes;
    int64 *sizes = ALLOCATE(runtime, int64, branches.tree.count + 1);

    branches.by_size = ranking_create(runtime, branches.tree.count);
    for (int i = 1; i < branches.tree.count; i++)
        if (nodes[i].number <= self->breakdown.rank)
            sizes[nodes[i].parent] += sizes[nodes[i].number] =
                self->breakdown.sizes[nodes[i].number - 1];
    for (int i = 1; i < branches.tree.count; i++)
        if (sizes[nodes[i].number] > 0)
            ranking_offer(&branches.by_size, (double)sizes[nodes[i].number], i);
    ranking_sort(&branches.by_size);
    branches.largest =
        Max((int64)branches.by_size.items[0].value, self->breakdown.sizes[self->breakdown.rank]);
    return branches;
}

static void write_children(const Findings *self, const Branches *branches, int32 parent)
{
    for (const Ranked *each = branches->by_size.items;
         each < branches->by_size.items + branches->by_size.count; each++) {
        const TreeNode *node = &branches->tree.nodes[each->index];
        bool is_topic = node->number <= self->breakdown.rank;

        if (node->parent != parent)
            continue;
        WRITE(self->page, "<tr%s><td>",
              !is_topic                                ? " class=\"branch\""
              : parent != branches->tree.nodes->number ? " class=\"leaf\""
                                                       : "");
        if (is_topic)
            write_topic_link(self, node->number - 1);
        else
            write_name(self->page, node->title);
        write_size(self, (int64)each->value, branches->largest, is_topic ? node->number - 1 : -1);
        if (!is_topic)
            write_children(self, branches, node->number);
    }
}

static void write_tree(const Findings *self)
{
    Branches branches = measure_branches(self);
    int rank = self->breakdown.rank;

    WRITE(self->page,
          "<h2>Topics by size</h2>\n%s<table class=\"figures\"><tr><th>Topic</th><th>Rows</th><th "
          "class=\"long\">Share of all rows</th>%s</tr>\n",
          branches.tree.count > rank + 1
              ? "<p>Related topics stand together, under the words that they share.</p>\n"
              : "",
          has_trends(self) ? "<th>Trend</th>" : "");
    write_children(self, &branches, branches.tree.nodes->number);
    if (self->breakdown.sizes[rank] > 0) {
        WRITE(self->page, "<tr><td>");
        write_topic_link(self, rank);
        write_size(self, self->breakdown.sizes[rank], branches.largest, rank);
    }
    WRITE(self->page, "</table>\n");
}

static void write_card(const Findings *self, int component)
{
    const HtmlPage *page = self->page;
    Theme *theme = &self->summary.themes[component];
    Moments measure = self->breakdown.measures[component];
    ListCell *phrase;

    WRITE(page, "<article id=\"c%d\"><h4>", component + 1);
    write_name(page, self->summary.titles[component]);
    WRITE(page, "</h4><p>Topic %d: %s rows, %.1f%% of all", component + 1,
          spell_count(theme->n_samples),
          100 * (double)theme->n_samples / (double)self->breakdown.n_samples);
    if (measure.count > 0)
        WRITE(page, ", with a mean of <strong>%s</strong>",
              spell_measure(self, (double)measure.mean));
    WRITE(page, "</p>");
    write_standouts_of(self, component);
    WRITE(page, "<p class=\"phrases\">");
    foreach (phrase, theme->phrases)
        write_name(page, lfirst(phrase));
    WRITE(page, "</p>");
    write_examples(page, theme->typical.members, theme_choose_examples(theme, self->summary.top));
    if (has_trends(self))
        write_trend(self, component);
    WRITE(page, "</article>\n");
}

static void write_strays(const Findings *self)
{
    const HtmlPage *page = self->page;
    int64 count = self->breakdown.sizes[self->breakdown.rank];

    WRITE(page, "<h2 id=\"c0\">Rows with no topic</h2>\n<p>They are %s, or %.1f%% of all.",
          spell_count(count), 100 * (double)count / (double)self->breakdown.n_samples);
    if (self->n_empty > 0)
        WRITE(page, " The empty ones among them are %s.", spell_count(self->n_empty));
    WRITE(page, "%s</p>\n<div class=\"cards wide strays\">",
          self->strays.count > 0 ? " Here are some, drawn at random." : "");
    picks_sort(&self->strays);
    write_examples(page, self->strays.members, self->strays.count);
    WRITE(page, "</div>\n");
}

void write_topics(const Findings *self)
{
    const Breakdown *breakdown = &self->breakdown;
    Ranking by_size = ranking_create(self->page->runtime, breakdown->rank);

    for (int c = 0; c < breakdown->rank; c++) {
        if (breakdown->sizes[c] > 0)
            ranking_offer(&by_size, (double)breakdown->sizes[c], c);
        picks_sort(&self->summary.themes[c].typical);
    }
    ranking_sort(&by_size);
    write_lead(self, by_size.count);
    if (by_size.count > 0) {
        if (breakdown->measure.count > 0)
            write_measure(self);
        if (self->facets[FACET_GROUP])
            write_groups(self);
        if (has_trends(self))
            write_rising(self);
        write_tree(self);
        WRITE(self->page, "<h2>In their own words</h2>\n<div class=\"cards wide\">\n");
        for (int32 i = 0; i < by_size.count; i++)
            write_card(self, by_size.items[i].index);
        WRITE(self->page, "</div>\n");
    }
    if (breakdown->sizes[breakdown->rank] > 0)
        write_strays(self);
}
