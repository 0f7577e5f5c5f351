/* The second pass counts the candidate features exactly, and draws the subsample. */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "input/column_reader.h"
#include "input/weighting.h"
#include "scan/stages/stage.h"
#include <float.h>

typedef struct Counting {
    Interner *spellings; /* NULL unless the samples are documents */
    int64 n_drawn_values;
    int64_t samples_room, ids_room, labels_room, weights_room;
} Counting;

static void begin(Accumulator *accumulator)
{
    Runtime *runtime = accumulator->runtime;
    const Frame *frame = &accumulator->total.frame;
    FeatureCounts *total = &accumulator->total.counting;
    Counting *self = accumulator->state = ALLOCATE(runtime, Counting, 1);

    total->counts = ALLOCATE(runtime, double, frame->n_features);
    total->largest = ALLOCATE(runtime, double, frame->n_features);
    if (frame->kind == KIND_DOCUMENT) {
        total->spellings = ALLOCATE(runtime, const char *, frame->n_features);
        total->leads = ALLOCATE(runtime, double, frame->n_features);
        self->spellings = interner_create(runtime, 0);
    }
}

static const char **match_spellings(Runtime *runtime, const KnownFeatures *known,
                                    const Dataset *batch)
{
    const char **spellings = ALLOCATE(runtime, const char *, known->count);

    for (int32 own = 0; own < batch->matrix.n_features; own++) {
        int32 feature = name_index_find(&known->index, batch->feature_names[own]);

        if (feature != NOT_FOUND)
            spellings[feature] = batch->displays[own];
        CHECK_FOR_INTERRUPTS();
    }
    return spellings;
}

static void read_batch(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch,
                       Summary *part, Summary *total)
{
    const Matrix *matrix = &batch->matrix;
    FeatureCounts *counting = &part->counting;
    Subsample *drawn = &counting->drawn;
    Targets targets = batch_targets(runtime, prepared, batch);

    if (batch->displays)
        counting->spellings = match_spellings(runtime, &prepared->features, batch);
    batch_conform(runtime, prepared, batch);
    counting->counts = counting->leads = matrix_count_samples(runtime, matrix);
    counting->largest = matrix_largest_values(runtime, matrix);
    *drawn = (Subsample){.samples = ALLOCATE(runtime, Sample, matrix->n_samples),
                         .ids = batch->ids,
                         .labels = ALLOCATE(runtime, LabelSet, matrix->n_samples),
                         .weights = ALLOCATE(runtime, double, matrix->n_samples)};
    for (int32 j = 0; j < matrix->n_samples; j++) {
        LabelSet own =
            targets.classes[j] == NO_LABEL ? (LabelSet){NO_LABEL} : target_labels(&targets, j);

        if (draw_of(drawn->ids[j], prepared->request.seed) >
            prepared->request.fractions[own.count > 0 ? 1 + *own.members : 0])
            continue;
        drawn->samples[drawn->count] = matrix->samples[j];
        drawn->weights[drawn->count] = sample_weight(matrix, j);
        drawn->ids[drawn->count] = drawn->ids[j];
        drawn->labels[drawn->count++] = own;
    }
}

/* This is Boyer and Moore's vote, which a spelling with a majority wins in any order. */
static void vote(Interner *copies, const char **leader, double *its_lead, const char *spelling,
                 double lead)
{
    bool agrees = *leader && spelling ? strcmp(*leader, spelling) == 0 : *leader == spelling;

    *its_lead += agrees ? lead : -lead;
    if (*its_lead >= 0)
        return;
    *its_lead = -*its_lead;
    *leader = spelling ? interner_key(copies, interner_add_string(copies, spelling)) : NULL;
}

static LabelSet copy_labels(Accumulator *accumulator, LabelSet labels)
{
    size_t bytes = sizeof(int32) * Max(0, labels.count);

    if (bytes > 0)
        labels.members = memcpy(arena_take(accumulator->runtime, &accumulator->copies, bytes),
                                labels.members, bytes);
    return labels;
}

/*
 * Copies drawn samples into the total. Its capacity is reached only if ids repeat, or if a few
 * samples are vastly larger than most.
 */
static void add_drawn(Accumulator *accumulator, const Subsample *part)
{
    Runtime *runtime = accumulator->runtime;
    Subsample *total = &accumulator->total.counting.drawn;
    Counting *self = accumulator->state;

    for (int32 j = 0; j < part->count; j++) {
        int64 values = 1 + (int64)sample_length(&part->samples[j]);

        if (self->n_drawn_values + values > accumulator->total.frame.capacity)
            continue;
        self->n_drawn_values += values;
        RESERVE(runtime, total->samples, self->samples_room, total->count + 1);
        RESERVE(runtime, total->ids, self->ids_room, total->count + 1);
        RESERVE(runtime, total->labels, self->labels_room, total->count + 1);
        RESERVE(runtime, total->weights, self->weights_room, total->count + 1);
        total->weights[total->count] = part->weights[j];
        total->samples[total->count] =
            arena_copy_sample(runtime, &accumulator->copies, part->samples[j]);
        total->ids[total->count] = accumulator_copy(accumulator, part->ids[j]);
        total->labels[total->count++] = copy_labels(accumulator, part->labels[j]);
        CHECK_FOR_INTERRUPTS();
    }
}

static void merge(Accumulator *accumulator, const Summary *summary)
{
    FeatureCounts *total = &accumulator->total.counting;
    const FeatureCounts *part = &summary->counting;
    Interner *spellings = ((Counting *)accumulator->state)->spellings;

    for (int32 i = 0; i < summary->frame.n_features; i++) {
        total->counts[i] += part->counts[i];
        total->largest[i] = fmax(total->largest[i], part->largest[i]);
        if (spellings)
            vote(spellings, &total->spellings[i], &total->leads[i], part->spellings[i],
                 part->leads[i]);
        CHECK_FOR_INTERRUPTS();
    }
    add_drawn(accumulator, &part->drawn);
}

static void codec_sample(Codec *codec, const Frame *frame, Sample *sample, Arena *arena)
{
    bool dense = frame->kind == KIND_DENSE;
    size_t item_bytes = dense ? sizeof(double) : sizeof(Entry);
    double unknown = sample->unknown;

    codec_int32(codec, &sample->count);
    codec_numbers(codec, &unknown, 1, 0, FLT_MAX);
    codec_require_room(codec, sample->count, (int64)item_bytes);
    require_intact(codec, !dense || sample->count == 0 || sample->count == frame->n_features,
                   "A sample has the wrong size.");
    if (codec->mode == CODEC_READ && sample->count > 0) {
        void *items = arena_take(codec->runtime, arena, item_bytes * sample->count);

        *sample = (Sample){dense ? NULL : items, dense ? items : NULL, sample->count};
    }
    sample->unknown = (float)unknown;
    if (dense)
        codec_numbers(codec, sample->values, sample->count, -MAX_MAGNITUDE, MAX_MAGNITUDE);
    for (int32 i = 0, previous = -1; !dense && i < sample->count; i++) {
        int32 index = sample->entries[i].index;
        double value = sample->entries[i].value;

        codec_int32(codec, &index);
        codec_double(codec, &value);
        require_intact(codec,
                       index > previous && index < frame->n_features && value != 0 &&
                           fabs(value) <= MAX_MAGNITUDE,
                       "A sample's entry is out of range.");
        sample->entries[i] = (Entry){previous = index, value};
    }
}

/* The blocks are not at hand here, so the fit checks that a tail suits them. */
static void codec_tail(Codec *codec, Sample *sample, Arena *arena)
{
    int32 count = sample->tail ? sample->tail->count : 0;

    codec_choice(codec, &count, NUMBER_SLOTS * MOST_BLOCKS + LONGEST_EMBEDDING);
    codec_require_room(codec, count, sizeof(float));
    if (codec->mode == CODEC_READ && count > 0)
        (sample->tail = arena_take(codec->runtime, arena, tail_size(count)))->count = count;
    for (int32 i = 0; sample->tail && i < count; i++) {
        int32 bits = (int32)(FloatBits){.value = sample->tail->values[i]}.bits;

        codec_int32(codec, &bits);
        sample->tail->values[i] = (FloatBits){(uint32)bits}.value;
        require_intact(codec, isfinite(sample->tail->values[i]),
                       "A sample's entry is out of range.");
    }
}

static void codec_labels(Codec *codec, const Frame *frame, LabelSet *labels, Arena *arena)
{
    codec_int32(codec, &labels->count);
    codec_require_room(codec, labels->count == NO_LABEL ? 0 : labels->count, sizeof(int32));
    if (codec->mode == CODEC_READ && labels->count > 0)
        labels->members = arena_take(codec->runtime, arena, sizeof(int32) * labels->count);
    for (int32 i = 0; i < labels->count; i++)
        codec_choice(codec, &labels->members[i], frame->n_labels);
}

static void codec_drawn(Codec *codec, const Frame *frame, Subsample *drawn)
{
    Arena arena = {0}; /* lives as long as the runtime */

    codec_int32(codec, &drawn->count);
    codec_strings(codec, &drawn->ids, drawn->count, false);

    codec_amounts(codec, &drawn->weights, drawn->count);
    check_range(codec, drawn->weights, drawn->count, 0, MAX_SAMPLE_WEIGHT);
    if (codec->mode == CODEC_READ) {
        check_strings(codec, drawn->ids, drawn->count);
        drawn->samples = ALLOCATE(codec->runtime, Sample, drawn->count);
        drawn->labels = ALLOCATE(codec->runtime, LabelSet, drawn->count);
    }
    for (int32 j = 0; j < drawn->count; j++) {
        codec_labels(codec, frame, &drawn->labels[j], &arena);
        codec_sample(codec, frame, &drawn->samples[j], &arena);
        codec_tail(codec, &drawn->samples[j], &arena);
        codec->runtime->poll(codec->runtime);
    }
}

static void codec_counting(Codec *codec, Summary *summary)
{
    FeatureCounts *counting = &summary->counting;
    int32 n_features = summary->frame.n_features;

    codec_amounts(codec, &counting->counts, n_features);
    if (summary->frame.kind == KIND_DOCUMENT) {
        codec_strings(codec, &counting->spellings, n_features, true);
        if (codec->mode == CODEC_READ)
            check_strings(codec, counting->spellings, n_features);
        codec_amounts(codec, &counting->leads, n_features);
    }
    codec_doubles(codec, &counting->largest, n_features);
    check_range(codec, counting->counts, n_features, 0,
                MAX_SAMPLE_WEIGHT * (double)summary->n_samples);
    check_range(codec, counting->leads, n_features, 0,
                MAX_SAMPLE_WEIGHT * (double)summary->n_samples);
    check_range(codec, counting->largest, n_features, 0, MAX_MAGNITUDE);
    codec_drawn(codec, &summary->frame, &counting->drawn);
}

const StageSpec counting_stage = {
    .begin = begin, .read_batch = read_batch, .merge = merge, .codec = codec_counting};
