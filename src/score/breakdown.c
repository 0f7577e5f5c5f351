#include "postgres.h"

#include "score/breakdown.h"

#include <math.h>

#include "miscadmin.h"

/* A topic stands out only with so many rows, and with so many times its odds elsewhere. */
#define FEWEST_ROWS 5
#define LEAST_ODDS 1.3

Breakdown breakdown_create(Runtime *runtime, int rank)
{
    return (Breakdown){runtime,
                       rank,
                       .sizes = ALLOCATE(runtime, int64, rank + 1),
                       .measures = ALLOCATE(runtime, Moments, rank + 1),
                       .names = label_names_create(runtime, CASE_IGNORED, NULL, 0),
                       .groups = ALLOCATE(runtime, RowGroup, 1),
                       .n_groups = 1,
                       .room = 1,
                       .cells = cells_create(runtime)};
}

/* Returns the number that each of the batch's groups has in the whole source, by its own plus 1. */
static const int32 *number_groups(Breakdown *self, const ScoredBatch *batch)
{
    const Dataset *dataset = batch->dataset;
    int32 *numbers = ALLOCATE(batch->runtime, int32, dataset->n_groups + 1);
    int64 *uses = ALLOCATE(batch->runtime, int64, dataset->n_groups + 1);

    for (int32 j = 0; dataset->facets && j < dataset->matrix.n_samples; j++)
        uses[dataset->facets[j].group + 1]++;
    for (int32 own = 1; own <= dataset->n_groups; own++) {
        numbers[own] = 1 + label_names_add(self->names, dataset->group_names[own - 1], uses[own]);
        CHECK_FOR_INTERRUPTS();
    }
    self->n_groups = 1 + label_names_count(self->names);
    RESERVE(self->runtime, self->groups, self->room, self->n_groups);
    return numbers;
}

const int32 *breakdown_add(Breakdown *self, const ScoredBatch *batch)
{
    const int32 *numbers = number_groups(self, batch);
    int32 *groups = ALLOCATE(batch->runtime, int32, batch->scores.values.count);

    for (int32 j = 0; j < batch->scores.values.count; j++) {
        Facets facets =
            batch->dataset->facets ? batch->dataset->facets[j] : (Facets){NAN, NAN, NO_LABEL};
        int strongest = scores_strongest(&batch->scores, j),
            c = strongest >= 0 ? strongest : self->rank;
        RowGroup *group = &self->groups[groups[j] = numbers[facets.group + 1]];

        self->n_samples++;
        self->sizes[c]++;
        group->n_samples++;
        moments_add(&self->measure, facets.measure);
        moments_add(&self->measures[c], facets.measure);
        moments_add(&group->measure, facets.measure);

        int32 cell = cells_add(&self->cells, (CellKey){groups[j], c}, 1);

        RESERVE(self->runtime, self->cell_measures, self->room_for_cells, cell + 1);
        moments_add(&self->cell_measures[cell], facets.measure);
    }
    return groups;
}

static double deviance_of(double count, double expected)
{
    return count > 0 ? 2 * count * log(count / expected) : 0;
}

/* The surprise is the likelihood ratio of a two-by-two table, which suits small counts. */
static Standout judge_cell(const Breakdown *self, Cell cell)
{
    double all = (double)self->n_samples, in_group = (double)self->groups[cell.key.group].n_samples;
    double in_topic = (double)self->sizes[cell.key.component], both = (double)cell.count;
    double expected = in_group * in_topic / all;

    return (Standout){
        cell.key.group,
        cell.key.component,
        cell.count,
        both / in_group,
        (in_topic - both) / fmax(1, all - in_group),
        deviance_of(both, expected) + deviance_of(in_group - both, in_group - expected) +
            deviance_of(in_topic - both, in_topic - expected) +
            deviance_of(all - in_group - in_topic + both, all - in_group - in_topic + expected)};
}

static void offer_puller(Breakdown *self, CellKey key, Moments own)
{
    RowGroup *group = &self->groups[key.group];

    if (key.component == self->rank || own.count < FEWEST_ROWS || own.mean >= group->measure.mean ||
        !differs_clearly(own, group->measure, (double)self->n_groups * self->rank))
        return;

    double rest = mean_without(own, group->measure),
           best = mean_without(group->pulled, group->measure);

    if (rest > best || (rest == best && key.component < group->puller)) {
        group->puller = key.component;
        group->pulled = own;
    }
}

static int compare_standouts(const void *one, const void *other, void *argument)
{
    const Standout *a = one, *b = other;
    const RowGroup *groups = argument;

    if (a->surprise != b->surprise)
        return a->surprise > b->surprise ? -1 : 1;
    return a->component != b->component ? a->component - b->component
                                        : strcmp(groups[a->group].name, groups[b->group].name);
}

/* Groups that do not differ pass the bound on fewer than one page in twenty. */
void breakdown_end(Breakdown *self)
{
    const char **names = label_names_list(self->names);
    double least_surprise = 2 * log(20.0 * self->n_groups * self->rank);
    int64_t room = 0;

    for (int32 group = 1; group < self->n_groups; group++)
        self->groups[group].name = names[group - 1];
    for (const Cell *each = self->cells.items; each < self->cells.items + self->cells.count;
         each++) {
        Standout own = judge_cell(self, *each);

        offer_puller(self, each->key, self->cell_measures[each - self->cells.items]);

        if (own.group > 0 && own.component < self->rank && own.count >= FEWEST_ROWS &&
            own.surprise > least_surprise &&
            own.part * (1 - own.elsewhere) > LEAST_ODDS * own.elsewhere * (1 - own.part)) {
            RESERVE(self->runtime, self->standouts, room, self->n_standouts + 1);
            self->standouts[self->n_standouts++] = own;
        }
        CHECK_FOR_INTERRUPTS();
    }
    if (self->n_standouts > 1)
        qsort_arg(self->standouts, self->n_standouts, sizeof(Standout), compare_standouts,
                  self->groups);
}
