#include "postgres.h"

#include <float.h>
#include <math.h>

#include "model/checks.h"
#include "scan/summary.h"
#include "util/arena.h"

static void codec_count(Codec *codec, int64 *count, int64 most)
{
    codec_int64(codec, count);
    require_intact(codec, *count >= 0 && *count <= most, "A count is out of range.");
}

static void codec_counts(Codec *codec, int64 **counts, int32 length, int64 most)
{
    codec_int64s(codec, counts, length);
    for (int32 i = 0; codec->mode == CODEC_READ && i < length; i++)
        require_intact(codec, (*counts)[i] >= 0 && (*counts)[i] <= most,
                       "A count is out of range.");
}

static void codec_numbers(Codec *codec, double *numbers, int32 length, double low, double high)
{
    for (int32 i = 0; i < length; i++)
        codec_double(codec, &numbers[i]);
    if (codec->mode == CODEC_READ)
        check_range(codec, numbers, length, low, high);
    codec->runtime->poll(codec->runtime);
}

static void codec_counted(Codec *codec, NameCounts *counted, int64 most)
{
    codec_int32(codec, &counted->count);
    codec_strings(codec, &counted->names, counted->count, false);
    if (codec->mode == CODEC_READ)
        check_distinct_strings(codec, counted->names, counted->count);
    codec_counts(codec, &counted->counts, counted->count, most);
}

static void codec_overview(Codec *codec, Summary *summary)
{
    Overview *overview = &summary->overview;
    DroppedWords *words = &overview->words;
    int64 *counts[] = {&words->numbers, &words->too_long, &words->stop_words, &words->listed,
                       &overview->id_bytes};
    int64 size = codec_shape(codec, &overview->shape);

    require_intact(codec, size >= 1 && size <= (int64)MaxArraySize, "Its shape is out of range.");
    if (overview->shape.n_dimensions > 0)
        codec_string(codec, &overview->shaped_by);
    check_strings(codec, &overview->shaped_by, 1);
    for (size_t i = 0; i < lengthof(counts); i++)
        codec_count(codec, counts[i], MAX_COUNT);
    codec_counted(codec, &overview->features, summary->n_samples);
    codec_counted(codec, &overview->labels, summary->n_samples);
}

static void codec_sample(Codec *codec, const Frame *frame, Sample *sample, Arena *arena)
{
    bool dense = frame->kind == KIND_DENSE;
    size_t item_bytes = dense ? sizeof(double) : sizeof(Entry);

    codec_int32(codec, &sample->count);
    codec_require_room(codec, sample->count, (int64)item_bytes);
    require_intact(codec, !dense || sample->count == 0 || sample->count == frame->n_features,
                   "A sample has the wrong size.");
    if (codec->mode == CODEC_READ && sample->count > 0) {
        void *items = arena_take(codec->runtime, arena, item_bytes * sample->count);

        *sample = (Sample){dense ? NULL : items, dense ? items : NULL, sample->count};
    }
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

static void codec_drawn(Codec *codec, const Frame *frame, Subsample *drawn)
{
    Arena arena = {0}; /* lives as long as the runtime */

    codec_int32(codec, &drawn->count);
    codec_strings(codec, &drawn->ids, drawn->count, false);
    codec_int32s(codec, &drawn->labels, drawn->count);
    if (codec->mode == CODEC_READ) {
        check_strings(codec, drawn->ids, drawn->count);
        drawn->samples = ALLOCATE(codec->runtime, Sample, drawn->count);
    }
    for (int32 j = 0; j < drawn->count; j++) {
        require_intact(codec, drawn->labels[j] >= NO_LABEL && drawn->labels[j] < frame->n_labels,
                       "A label is out of range.");
        codec_sample(codec, frame, &drawn->samples[j], &arena);
        codec->runtime->poll(codec->runtime);
    }
}

static void codec_counting(Codec *codec, Summary *summary)
{
    FeatureCounts *counting = &summary->counting;
    int32 n_features = summary->frame.n_features;

    codec_counts(codec, &counting->counts, n_features, summary->n_samples);
    if (summary->frame.kind == KIND_DOCUMENT) {
        codec_strings(codec, &counting->spellings, n_features, true);
        if (codec->mode == CODEC_READ)
            check_strings(codec, counting->spellings, n_features);
        codec_counts(codec, &counting->leads, n_features, summary->n_samples);
    }
    codec_doubles(codec, &counting->largest, n_features);
    check_range(codec, counting->largest, n_features, 0, MAX_MAGNITUDE);
    codec_drawn(codec, &summary->frame, &counting->drawn);
}

static void codec_sums(Codec *codec, const Frame *frame, Sums *sums)
{
    int32 n_rows = frame_product_rows(frame), rank = frame->rank;

    codec_require_room(codec, ((int64)n_rows + rank) * rank, sizeof(double));
    if (codec->mode == CODEC_READ)
        *sums = sums_create(codec->runtime, n_rows, rank);
    for (int32 i = 0; i < n_rows; i++)
        codec_numbers(codec, factor_row(&sums->products, i), rank, -DBL_MAX, DBL_MAX);
    for (int c = 0; c < rank; c++)
        codec_numbers(codec, factor_row(&sums->gram, c), rank, 0, DBL_MAX);
    codec_numbers(codec, sums->usage, rank, 0, DBL_MAX);
    codec_numbers(codec, sums->strengths, rank, 0, DBL_MAX);

    double *totals[] = {&sums->size, &sums->objective, &sums->squared_norm, &sums->squared_error};

    for (size_t i = 0; i < lengthof(totals); i++)
        codec_numbers(codec, totals[i], 1, 0, DBL_MAX);
}

static void codec_summary(Codec *codec, void *content)
{
    Summary *summary = content;

    codec_frame(codec, &summary->frame);
    codec_count(codec, &summary->n_samples, MAX_COUNT);
    codec_count(codec, &summary->n_empty_samples, summary->n_samples);
    codec_count(codec, &summary->n_nonzeros, MAX_COUNT);
    if (summary->frame.stage == STAGE_OVERVIEW)
        codec_overview(codec, summary);
    else if (summary->frame.stage == STAGE_COUNTING)
        codec_counting(codec, summary);
    else
        codec_sums(codec, &summary->frame, &summary->sums);
}

static const MessageFormat format = {{'N', 'N', 'S', 'M'}, codec_summary};

bytea *summary_encode(Runtime *runtime, Summary summary)
{
    return message_encode(runtime, &format, &summary);
}

Summary summary_decode(Runtime *runtime, const bytea *message)
{
    Summary summary = {0};

    message_decode(runtime, &format, message, &summary);
    return summary;
}
