/* The groups of a source, each with the topics that are commoner in it than chance explains. */
#include "postgres.h"

#include "miscadmin.h"

#include "report/rows.h"

#define MOST_GROUPS 24
#define TOPICS_OF_A_GROUP 4
#define GROUPS_OF_A_TOPIC 3

static const char *spell_part(double part)
{
    return psprintf(part < 0.095 ? "%.1f%%" : "%.0f%%", 100 * part);
}

void write_standouts_of(const Findings *self, int component)
{
    const Breakdown *breakdown = &self->breakdown;
    int count = 0;

    for (int32 i = 0; i < breakdown->n_standouts && count < GROUPS_OF_A_TOPIC; i++) {
        const Standout *own = &breakdown->standouts[i];

        if (own->component != component)
            continue;
        WRITE(self->page, "%s<strong>", count++ == 0 ? "<p>Commoner in " : ", ");
        write_name(self->page, breakdown->groups[own->group].name);
        WRITE(self->page, "</strong> (%s%s)", spell_part(own->part),
              count == 1 ? " of its rows" : "");
    }
    WRITE(self->page, "%s", count > 0 ? ".</p>" : "");
    CHECK_FOR_INTERRUPTS();
}

static void write_standout(const Findings *self, const Standout *own, bool is_first)
{
    WRITE(self->page, "%s<tr><td>",
          is_first
              ? "<table class=\"figures\"><tr><th>Commoner</th><th>Here</th><th>Elsewhere</th></tr>"
              : "");
    write_topic_link(self, own->component);
    WRITE(self->page, "</td><td><strong>%s</strong></td><td>%s</td></tr>", spell_part(own->part),
          spell_part(own->elsewhere));
}

static void write_group(const Findings *self, int32 number)
{
    const HtmlPage *page = self->page;
    const Breakdown *breakdown = &self->breakdown;
    const RowGroup *group = &breakdown->groups[number];
    int count = 0;

    WRITE(page, "<article class=\"group\"><h4>");
    write_name(page, group->name);
    WRITE(page, "</h4><p>%s rows", spell_count(group->n_samples));
    if (group->measure.count > 0)
        WRITE(page, ", with a mean of <strong>%s</strong> &plusmn;%s",
              spell_measure(self, (double)group->measure.mean),
              spell_measure(self, margin_of(group->measure, breakdown->measure)));
    WRITE(page, "</p>");
    if (group->pulled.count > 0) {
        WRITE(page, "<p class=\"pulled\">Pulled down most by ");
        write_topic_link(self, group->puller);
        WRITE(page, ": <strong class=\"below\">%s</strong> in %s rows</p>",
              spell_measure(self, (double)group->pulled.mean), spell_count(group->pulled.count));
    }
    for (int32 i = 0; i < breakdown->n_standouts && count < TOPICS_OF_A_GROUP; i++)
        if (breakdown->standouts[i].group == number)
            write_standout(self, &breakdown->standouts[i], count++ == 0);
    WRITE(page, "%s</article>\n", count > 0 ? "</table>" : "");
}

static int compare_groups(const void *one, const void *other, void *argument)
{
    const RowGroup *a = (const RowGroup *)argument + *(const int32 *)one,
                   *b = (const RowGroup *)argument + *(const int32 *)other;

    return a->n_samples != b->n_samples ? (a->n_samples < b->n_samples ? 1 : -1)
                                        : strcmp(a->name, b->name);
}

void write_groups(const Findings *self)
{
    const HtmlPage *page = self->page;
    const Breakdown *breakdown = &self->breakdown;
    bool *has_standout = ALLOCATE(page->runtime, bool, breakdown->n_groups);
    int32 *listed = ALLOCATE(page->runtime, int32, breakdown->n_groups), count = 0;

    for (int32 i = 0; i < breakdown->n_standouts; i++)
        has_standout[breakdown->standouts[i].group] = true;
    for (int32 group = 1; group < breakdown->n_groups; group++)
        if (has_standout[group] || breakdown->groups[group].pulled.count > 0)
            listed[count++] = group;
    qsort_arg(listed, count, sizeof(int32), compare_groups, breakdown->groups);
    WRITE(page, "<h2>What stands out in each ");
    write_name(page, self->facets[FACET_GROUP]);
    WRITE(page,
          "</h2>\n<p>A topic is listed where it differs by more than chance explains. That is so "
          "in %s of %s.%s</p>\n<div class=\"cards wide\">\n",
          count > 0 ? spell_count(count) : "none", spell_count(breakdown->n_groups - 1),
          count > MOST_GROUPS ? psprintf(" These are the %d largest.", MOST_GROUPS) : "");
    for (int32 place = 0; place < Min(count, MOST_GROUPS); place++)
        write_group(self, listed[place]);
    WRITE(page, "</div>\n");
}
