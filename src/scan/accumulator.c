#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "input/dataset.h"
#include "scan/accumulator.h"
#include "util/arena.h"

struct Tally {
    Runtime *runtime;
    Summary total;
    Counter features, labels;
    Dictionary *spellings;
    Arena copies;
    int64 n_drawn_values;

    struct {
        int64_t samples, ids, labels;
    } room;
};

static const Codec checker = {&message_subject};

Tally *tally_create(Runtime *runtime, const Frame *frame)
{
    Tally *tally = ALLOCATE(runtime, Tally, 1);
    Census *census = &tally->total.census;

    *tally = (Tally){runtime, {*frame}};
    if (frame->stage == STAGE_SURVEY) {
        tally->features = counter_create(runtime, (int32)frame->capacity);
        tally->labels = counter_create(runtime, MAX_DICTIONARY_KEYS);
    } else if (frame->stage == STAGE_CENSUS) {
        census->counts = ALLOCATE(runtime, int64, frame->n_features);
        census->largest = ALLOCATE(runtime, double, frame->n_features);
        if (frame->kind == KIND_DOCUMENT) {
            census->spellings = ALLOCATE(runtime, const char *, frame->n_features);
            census->leads = ALLOCATE(runtime, int64, frame->n_features);
            tally->spellings = dictionary_create(runtime, 0);
        }
    } else {
        tally->total.sums = sums_create(runtime, frame_product_rows(frame), frame->rank);
    }
    return tally;
}

static void add_count(int64 *total, int64 part)
{
    *total += part;
    require_intact(&checker, *total <= MAX_COUNT, "A count is out of range.");
}

static const char *copy_string(Tally *tally, const char *string)
{
    return arena_copy_string(tally->runtime, &tally->copies, string, strlen(string));
}

static void add_survey(Tally *tally, const Survey *part)
{
    Survey *total = &tally->total.survey;

    require_one_shape((Origin){.id = part->shaped_by}, &part->shape,
                      (Origin){.id = total->shaped_by}, &total->shape);
    if (!total->shaped_by && part->shaped_by) {
        total->shape = part->shape;
        total->shaped_by = copy_string(tally, part->shaped_by);
    }
    add_count(&total->words.numbers, part->words.numbers);
    add_count(&total->words.too_long, part->words.too_long);
    add_count(&total->words.stop_words, part->words.stop_words);
    add_count(&total->words.listed, part->words.listed);
    add_count(&total->id_bytes, part->id_bytes);
    counter_add(&tally->features, &part->features);
    counter_add(&tally->labels, &part->labels);
}

/* Boyer and Moore's vote, which a spelling with a majority wins in any order. */
static void vote(Tally *tally, int32 feature, const char *spelling, int64 lead)
{
    const char **leader = &tally->total.census.spellings[feature];
    int64 *its_lead = &tally->total.census.leads[feature];
    bool agrees = *leader && spelling ? strcmp(*leader, spelling) == 0 : *leader == spelling;

    *its_lead += agrees ? lead : -lead;
    if (*its_lead >= 0)
        return;
    *its_lead = -*its_lead;
    *leader = spelling ? dictionary_key(tally->spellings,
                                        dictionary_add_string(tally->spellings, spelling))
                       : NULL;
}

/* The capacity is reached only if ids repeat, or if a few samples are vastly larger than most. */
static void add_drawn(Tally *tally, const Drawn *part)
{
    Drawn *total = &tally->total.census.drawn;

    for (int32 j = 0; j < part->count; j++) {
        int64 values = 1 + (int64)part->samples[j].count;

        if (tally->n_drawn_values + values > tally->total.frame.capacity)
            continue;
        tally->n_drawn_values += values;
        RESERVE(tally->runtime, total->samples, tally->room.samples, total->count + 1);
        RESERVE(tally->runtime, total->ids, tally->room.ids, total->count + 1);
        RESERVE(tally->runtime, total->labels, tally->room.labels, total->count + 1);
        total->samples[total->count] =
            arena_copy_sample(tally->runtime, &tally->copies, part->samples[j]);
        total->ids[total->count] = copy_string(tally, part->ids[j]);
        total->labels[total->count++] = part->labels[j];
        CHECK_FOR_INTERRUPTS();
    }
}

static void add_census(Tally *tally, const Census *part)
{
    Census *total = &tally->total.census;

    for (int32 i = 0; i < tally->total.frame.n_features; i++) {
        total->counts[i] += part->counts[i];
        total->largest[i] = fmax(total->largest[i], part->largest[i]);
        if (tally->spellings)
            vote(tally, i, part->spellings[i], part->leads[i]);
        CHECK_FOR_INTERRUPTS();
    }
    add_drawn(tally, &part->drawn);
}

void tally_add(Tally *tally, const Summary *part)
{
    Summary *total = &tally->total;

    require_intact(&checker, memcmp(&total->frame, &part->frame, sizeof(Frame)) == 0,
                   "It belongs to another pass.");
    add_count(&total->n_samples, part->n_samples);
    add_count(&total->n_empty_samples, part->n_empty_samples);
    add_count(&total->n_nonzeros, part->n_nonzeros);
    if (total->frame.stage == STAGE_SURVEY)
        add_survey(tally, &part->survey);
    else if (total->frame.stage == STAGE_CENSUS)
        add_census(tally, &part->census);
    else if (part->sums.usage)
        sums_merge(tally->runtime, &total->sums, &part->sums);
}

Sums *tally_sums(Tally *tally)
{
    return &tally->total.sums;
}

Tally *tally_add_message(Job *job, Tally *tally, const bytea *message)
{
    Job *decoding = job_create_part(job);
    Summary part = summary_decode(&decoding->runtime, message);

    tally = tally ? tally : tally_create(&job->runtime, &part.frame);
    tally_add(tally, &part);
    job_delete(decoding);
    return tally;
}

Summary tally_summary(Tally *tally)
{
    Summary summary = tally->total;

    if (summary.frame.stage == STAGE_SURVEY) {
        summary.survey.features = counter_list(&tally->features);
        summary.survey.labels = counter_list(&tally->labels);
    }
    return summary;
}
