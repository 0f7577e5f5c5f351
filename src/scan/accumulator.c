#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "input/dataset.h"
#include "scan/accumulator.h"
#include "util/arena.h"

struct Accumulator {
    Runtime *runtime;
    Summary total;
    FrequentNames features, labels;
    Interner *spellings;
    Arena copies;
    int64 n_drawn_values;

    struct {
        int64_t samples, ids, labels;
    } room;
};

static const Codec checker = {&message_subject};

Accumulator *accumulator_create(Runtime *runtime, const Frame *frame)
{
    Accumulator *accumulator = ALLOCATE(runtime, Accumulator, 1);
    FeatureCounts *counting = &accumulator->total.counting;

    *accumulator = (Accumulator){runtime, {*frame}};
    if (frame->stage == STAGE_OVERVIEW) {
        accumulator->features = frequent_names_create(runtime, (int32)frame->capacity);
        accumulator->labels = frequent_names_create(runtime, MAX_INTERNED_KEYS);
    } else if (frame->stage == STAGE_COUNTING) {
        counting->counts = ALLOCATE(runtime, int64, frame->n_features);
        counting->largest = ALLOCATE(runtime, double, frame->n_features);
        if (frame->kind == KIND_DOCUMENT) {
            counting->spellings = ALLOCATE(runtime, const char *, frame->n_features);
            counting->leads = ALLOCATE(runtime, int64, frame->n_features);
            accumulator->spellings = interner_create(runtime, 0);
        }
    } else {
        accumulator->total.sums = sums_create(runtime, frame_product_rows(frame), frame->rank);
    }
    return accumulator;
}

static void add_count(int64 *total, int64 part)
{
    *total += part;
    require_intact(&checker, *total <= MAX_COUNT, "A count is out of range.");
}

static const char *copy_string(Accumulator *accumulator, const char *string)
{
    return arena_copy_string(accumulator->runtime, &accumulator->copies, string, strlen(string));
}

static void add_overview(Accumulator *accumulator, const Overview *part)
{
    Overview *total = &accumulator->total.overview;

    require_one_shape((Origin){.id = part->shaped_by}, &part->shape,
                      (Origin){.id = total->shaped_by}, &total->shape);
    if (!total->shaped_by && part->shaped_by) {
        total->shape = part->shape;
        total->shaped_by = copy_string(accumulator, part->shaped_by);
    }
    add_count(&total->words.numbers, part->words.numbers);
    add_count(&total->words.too_long, part->words.too_long);
    add_count(&total->words.stop_words, part->words.stop_words);
    add_count(&total->words.listed, part->words.listed);
    add_count(&total->id_bytes, part->id_bytes);
    frequent_names_add(&accumulator->features, &part->features);
    frequent_names_add(&accumulator->labels, &part->labels);
}

/* Boyer and Moore's vote, which a spelling with a majority wins in any order. */
static void vote(Accumulator *accumulator, int32 feature, const char *spelling, int64 lead)
{
    const char **leader = &accumulator->total.counting.spellings[feature];
    int64 *its_lead = &accumulator->total.counting.leads[feature];
    bool agrees = *leader && spelling ? strcmp(*leader, spelling) == 0 : *leader == spelling;

    *its_lead += agrees ? lead : -lead;
    if (*its_lead >= 0)
        return;
    *its_lead = -*its_lead;
    *leader = spelling ? interner_key(accumulator->spellings,
                                      interner_add_string(accumulator->spellings, spelling))
                       : NULL;
}

/* The capacity is reached only if ids repeat, or if a few samples are vastly larger than most. */
static void add_drawn(Accumulator *accumulator, const Subsample *part)
{
    Subsample *total = &accumulator->total.counting.drawn;

    for (int32 j = 0; j < part->count; j++) {
        int64 values = 1 + (int64)part->samples[j].count;

        if (accumulator->n_drawn_values + values > accumulator->total.frame.capacity)
            continue;
        accumulator->n_drawn_values += values;
        RESERVE(accumulator->runtime, total->samples, accumulator->room.samples, total->count + 1);
        RESERVE(accumulator->runtime, total->ids, accumulator->room.ids, total->count + 1);
        RESERVE(accumulator->runtime, total->labels, accumulator->room.labels, total->count + 1);
        total->samples[total->count] =
            arena_copy_sample(accumulator->runtime, &accumulator->copies, part->samples[j]);
        total->ids[total->count] = copy_string(accumulator, part->ids[j]);
        total->labels[total->count++] = part->labels[j];
        CHECK_FOR_INTERRUPTS();
    }
}

static void add_counting(Accumulator *accumulator, const FeatureCounts *part)
{
    FeatureCounts *total = &accumulator->total.counting;

    for (int32 i = 0; i < accumulator->total.frame.n_features; i++) {
        total->counts[i] += part->counts[i];
        total->largest[i] = fmax(total->largest[i], part->largest[i]);
        if (accumulator->spellings)
            vote(accumulator, i, part->spellings[i], part->leads[i]);
        CHECK_FOR_INTERRUPTS();
    }
    add_drawn(accumulator, &part->drawn);
}

void accumulator_add(Accumulator *accumulator, const Summary *part)
{
    Summary *total = &accumulator->total;

    require_intact(&checker, memcmp(&total->frame, &part->frame, sizeof(Frame)) == 0,
                   "It belongs to another pass.");
    add_count(&total->n_samples, part->n_samples);
    add_count(&total->n_empty_samples, part->n_empty_samples);
    add_count(&total->n_nonzeros, part->n_nonzeros);
    if (total->frame.stage == STAGE_OVERVIEW)
        add_overview(accumulator, &part->overview);
    else if (total->frame.stage == STAGE_COUNTING)
        add_counting(accumulator, &part->counting);
    else if (part->sums.usage)
        sums_merge(accumulator->runtime, &total->sums, &part->sums);
}

Sums *accumulator_sums(Accumulator *accumulator)
{
    return &accumulator->total.sums;
}

Accumulator *accumulator_add_message(Job *job, Accumulator *accumulator, const bytea *message)
{
    Job *decoding = job_create_part(job);
    Summary part = summary_decode(&decoding->runtime, message);

    accumulator = accumulator ? accumulator : accumulator_create(&job->runtime, &part.frame);
    accumulator_add(accumulator, &part);
    job_delete(decoding);
    return accumulator;
}

Summary accumulator_summary(Accumulator *accumulator)
{
    Summary summary = accumulator->total;

    if (summary.frame.stage == STAGE_OVERVIEW) {
        summary.overview.features = frequent_names_list(&accumulator->features);
        summary.overview.labels = frequent_names_list(&accumulator->labels);
    }
    return summary;
}
