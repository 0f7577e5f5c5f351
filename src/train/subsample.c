#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "input/column_reader.h"
#include "input/numbers.h"
#include "scan/stages/stage.h"
#include "train/subsample.h"

/* The search for neighbours visits every one. */
#define MAX_EXAMPLES 50000

/* What a rare label keeps, unless more neighbours vote. */
#define FEWEST_EXAMPLES 10

/* A larger subsample gains little, and a quarter of its bytes cross the network. */
#define LARGEST_START_BYTES ((double)(512 << 20))

/* So many samples calibrate well enough. */
#define MOST_HELD 2000
#define LARGEST_HELD_PART 0.15

/* The start must see every label, so this part of its samples is shared evenly among them. */
#define PART_FOR_RARE_LABELS 0.1

#define FEWEST_SAMPLES 64
#define FEWEST_SAMPLES_PER_COMPONENT 4

/* While a counting pass is merged, or the start is fitted, the drawn values are held about four
 * times. */
#define COPIES 4
#define COPIES_OF_ID 8

/* What the start and the passes need beside them. */
#define BYTES_PER_SAMPLE 256
#define BYTES_PER_SCORE 32
#define BYTES_PER_CANDIDATE 160
#define BYTES_PER_WEIGHT 40

static double values_per_sample(const Summary *overview)
{
    if (overview->frame.kind == KIND_DENSE)
        return shape_size(&overview->overview.shape);
    return (double)overview->n_nonzeros / (double)overview->n_samples;
}

/* How many samples the memory has room for, beside all else that the start needs. */
static double affordable_samples(const Job *job, const Summary *overview, const Options *options,
                                 int rank)
{
    bool dense = overview->frame.kind == KIND_DENSE;
    double candidates = dense ? values_per_sample(overview) : overview->overview.features.count;
    double features = dense ? candidates : fmin(candidates, (double)options->pruning.max_features);
    double stride = padded_rank(rank, SINGLE);
    double room = (double)heap_room(&job->heap) - BYTES_PER_CANDIDATE * candidates -
                  BYTES_PER_WEIGHT * stride * features;
    size_t value_bytes = dense ? sizeof(double) : sizeof(Entry);
    double each = COPIES * values_per_sample(overview) * (double)value_bytes +
                  COPIES_OF_ID * (double)overview->overview.id_bytes / (double)overview->n_samples +
                  BYTES_PER_SAMPLE + BYTES_PER_SCORE * stride;

    return fmax(FEWEST_SAMPLES + FEWEST_SAMPLES_PER_COMPONENT * rank,
                fmin(LARGEST_START_BYTES, room * 2 / 3) / each);
}

/* Every label gets a few examples. The rest go in proportion, so that votes keep the odds. */
static void set_quotas(SubsamplePlan *plan, const NameCounts *labels, int64 neighbors, int64 most)
{
    int64 room_for_each = most / Max(1, labels->count), given = 0;
    int64 few = Min(Max(FEWEST_EXAMPLES, neighbors), (room_for_each + 1) / 2);
    double owed = 0; /* what rounding down has left over */

    for (int32 l = 0; l < labels->count; l++)
        given += Min(few, labels->counts[l]);

    double share =
        plan->n_labelled <= most ? 1 : (double)(most - given) / (double)(plan->n_labelled - given);

    for (int32 l = 0; l < labels->count; l++) {
        int64 first = Min(few, labels->counts[l]);

        owed += share * (double)(labels->counts[l] - first);
        plan->quotas[l] = first + (int64)owed;
        owed -= floor(owed);
        plan->n_examples += plan->quotas[l];
    }
}

/* A random draw of this many is all but sure to hold the wanted number. */
static double with_margin(double wanted)
{
    return wanted > 0 ? wanted + 4 * sqrt(wanted) + 8 : 0;
}

SubsamplePlan subsample_plan(Job *job, const Summary *overview, const Options *options, int rank)
{
    const NameCounts *labels = &overview->overview.labels;
    SubsamplePlan plan = {ALLOCATE(&job->runtime, double, 1 + (int64)labels->count),
                          ALLOCATE(&job->runtime, int64, labels->count)};
    double n = (double)overview->n_samples,
           affordable = affordable_samples(job, overview, options, rank);

    for (int32 l = 0; l < labels->count; l++)
        plan.n_labelled = Min(overview->n_samples, plan.n_labelled + labels->counts[l]);
    if (options->rules.neighbors > 0)
        set_quotas(&plan, labels, options->rules.neighbors,
                   (int64)fmin(MAX_EXAMPLES, affordable >= n ? n : affordable / 2));

    /* An example costs extra only if it would not have been drawn anyway. */
    double extra =
        affordable >= n ? 0 : (double)plan.n_examples * (1 - (double)plan.n_labelled / n);
    double for_start =
        options->method->family->scan_needs_start ? fmin(1, (affordable - extra) / n) : 0;
    double expected = for_start * (n - (double)plan.n_labelled),
           for_each = for_start > 0 ? PART_FOR_RARE_LABELS * affordable / Max(1, labels->count) : 0;

    plan.fractions[0] = for_start;
    if (options->method->family->scan_holds_out && for_start < 1)
        plan.held_part = fmin(for_start / 2, fmin(LARGEST_HELD_PART, MOST_HELD / n));
    for (int32 l = 0; l < labels->count; l++) {
        double count = (double)Max(1, labels->counts[l]);

        plan.fractions[1 + l] =
            fmax(for_start, fmin(1, with_margin(fmax(for_each, (double)plan.quotas[l])) / count));
        expected += plan.fractions[1 + l] * count;
    }
    plan.capacity = (int64)fmin(MAX_INTERNED_KEYS, 1.5 * with_margin(fmax(expected, affordable)) *
                                                       (1 + values_per_sample(overview)));
    return plan;
}

/* Marks the drawn samples that are over their label's quota of examples. */
static void mark_surplus(Runtime *runtime, const SubsamplePlan *plan, int64 seed, Dataset *dataset)
{
    Ranking order = ranking_create(runtime, dataset->matrix.n_samples);
    int64 *kept = ALLOCATE(runtime, int64, dataset->n_labels);
    bool *is_surplus = ALLOCATE(runtime, bool, dataset->matrix.n_samples);

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        if (dataset->labels[j] != NO_LABEL)
            ranking_offer(&order, -draw_of(dataset->ids[j], seed), j);
        CHECK_FOR_INTERRUPTS();
    }
    ranking_sort(&order);
    for (int32 place = 0; place < order.count; place++) {
        int32 j = order.items[place].index;

        is_surplus[j] = ++kept[dataset->labels[j]] > plan->quotas[dataset->labels[j]];
    }
    dataset->is_surplus = is_surplus;
    RELEASE(runtime, kept);
    RELEASE(runtime, order.items);
}

static bool tail_suits(const Tail *tail, const InputBlocks *input)
{
    int32 further = tail ? tail->count : 0;

    for (int32 b = 1; b < input->count; b++)
        further -= input->items[b].kind == KIND_NUMBER ? NUMBER_SLOTS : 0;
    return further == 0 ||
           (further > 0 && further <= LONGEST_EMBEDDING && find_block(input, KIND_EMBEDDING));
}

void subsample_collect(Runtime *runtime, const SubsamplePlan *plan, const Subsample *drawn,
                       const Layout *layout, int64 seed, Dataset *dataset)
{
    /* Of samples that share an id, as those of two shards may, one stands for all. */
    SortedKeys ids = keys_sort_spelled(runtime, drawn->ids, drawn->count, layout->id.type);

    dataset->ids = ids.names;
    dataset->matrix.n_samples = ids.count;
    dataset->matrix.samples = ALLOCATE(runtime, Sample, ids.count);
    dataset->labels = ALLOCATE(runtime, int32, ids.count);

    double *weights = ALLOCATE(runtime, double, ids.count);

    for (int32 j = 0; j < drawn->count; j++) {
        require_intact(&(Codec){&message_subject},
                       tail_suits(drawn->samples[j].tail, &layout->input),
                       "It is for other columns.");
        dataset->matrix.samples[ids.positions[j]] = drawn->samples[j];
        LabelSet own = drawn->labels[j];

        dataset->labels[ids.positions[j]] = own.count < !layout->has_label_sets ? NO_LABEL
                                            : layout->has_label_sets            ? j
                                                                                : *own.members;
        weights[ids.positions[j]] = drawn->weights[j];
        if (drawn->weights[j] != 1)
            dataset->matrix.weights = weights;
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(runtime, ids.positions);
    dataset->label_sets = layout->has_label_sets ? drawn->labels : NULL;
    dataset->n_label_sets = drawn->count;
    if (plan->n_examples > 0)
        mark_surplus(runtime, plan, seed, dataset);
}
