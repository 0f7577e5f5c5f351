#include "postgres.h"

#include <float.h>
#include <math.h>

#include "model/checks.h"
#include "scan/summary.h"
#include "util/arena.h"

static void move_count(Codec *codec, int64 *count, int64 most)
{
    codec_int64(codec, count);
    require_intact(codec, *count >= 0 && *count <= most, "A count is out of range.");
}

static void move_counts(Codec *codec, int64 **counts, int32 length, int64 most)
{
    codec_int64s(codec, counts, length);
    for (int32 i = 0; codec->mode == CODEC_READ && i < length; i++)
        require_intact(codec, (*counts)[i] >= 0 && (*counts)[i] <= most,
                       "A count is out of range.");
}

static void move_numbers(Codec *codec, double *numbers, int32 length, double low, double high)
{
    for (int32 i = 0; i < length; i++)
        codec_double(codec, &numbers[i]);
    if (codec->mode == CODEC_READ)
        check_range(codec, numbers, length, low, high);
    codec->runtime->poll(codec->runtime);
}

static void move_counted(Codec *codec, Counted *counted, int64 most)
{
    codec_int32(codec, &counted->count);
    codec_strings(codec, &counted->names, counted->count, false);
    if (codec->mode == CODEC_READ)
        check_distinct_strings(codec, counted->names, counted->count);
    move_counts(codec, &counted->counts, counted->count, most);
}

static void move_survey(Codec *codec, Summary *summary)
{
    Survey *survey = &summary->survey;
    WordTally *words = &survey->words;
    int64 *tallies[] = {&words->numbers, &words->too_long, &words->stop_words, &words->listed,
                        &survey->id_bytes};
    int64 size = codec_shape(codec, &survey->shape);

    require_intact(codec, size >= 1 && size <= (int64)MaxArraySize, "Its shape is out of range.");
    if (survey->shape.n_dimensions > 0)
        codec_string(codec, &survey->shaped_by);
    check_strings(codec, &survey->shaped_by, 1);
    for (size_t i = 0; i < lengthof(tallies); i++)
        move_count(codec, tallies[i], MAX_COUNT);
    move_counted(codec, &survey->features, summary->n_samples);
    move_counted(codec, &survey->labels, summary->n_samples);
}

static void move_sample(Codec *codec, const Frame *frame, Sample *sample, Arena *arena)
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
        move_numbers(codec, sample->values, sample->count, -MAX_MAGNITUDE, MAX_MAGNITUDE);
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

static void move_drawn(Codec *codec, const Frame *frame, Drawn *drawn)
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
        move_sample(codec, frame, &drawn->samples[j], &arena);
        codec->runtime->poll(codec->runtime);
    }
}

static void move_census(Codec *codec, Summary *summary)
{
    Census *census = &summary->census;
    int32 n_features = summary->frame.n_features;

    move_counts(codec, &census->counts, n_features, summary->n_samples);
    if (summary->frame.kind == KIND_DOCUMENT) {
        codec_strings(codec, &census->spellings, n_features, true);
        if (codec->mode == CODEC_READ)
            check_strings(codec, census->spellings, n_features);
        move_counts(codec, &census->leads, n_features, summary->n_samples);
    }
    codec_doubles(codec, &census->largest, n_features);
    check_range(codec, census->largest, n_features, 0, MAX_MAGNITUDE);
    move_drawn(codec, &summary->frame, &census->drawn);
}

static void move_sums(Codec *codec, const Frame *frame, Sums *sums)
{
    int32 n_rows = frame_product_rows(frame), rank = frame->rank;

    codec_require_room(codec, ((int64)n_rows + rank) * rank, sizeof(double));
    if (codec->mode == CODEC_READ)
        *sums = sums_create(codec->runtime, n_rows, rank);
    for (int32 i = 0; i < n_rows; i++)
        move_numbers(codec, factor_row(&sums->products, i), rank, -DBL_MAX, DBL_MAX);
    for (int c = 0; c < rank; c++)
        move_numbers(codec, factor_row(&sums->gram, c), rank, 0, DBL_MAX);
    move_numbers(codec, sums->usage, rank, 0, DBL_MAX);
    move_numbers(codec, sums->strengths, rank, 0, DBL_MAX);

    double *totals[] = {&sums->size, &sums->objective, &sums->squared_norm, &sums->squared_error};

    for (size_t i = 0; i < lengthof(totals); i++)
        move_numbers(codec, totals[i], 1, 0, DBL_MAX);
}

static void move_summary(Codec *codec, void *content)
{
    Summary *summary = content;

    codec_frame(codec, &summary->frame);
    move_count(codec, &summary->n_samples, MAX_COUNT);
    move_count(codec, &summary->n_empty_samples, summary->n_samples);
    move_count(codec, &summary->n_nonzeros, MAX_COUNT);
    if (summary->frame.stage == STAGE_SURVEY)
        move_survey(codec, summary);
    else if (summary->frame.stage == STAGE_CENSUS)
        move_census(codec, summary);
    else
        move_sums(codec, &summary->frame, &summary->sums);
}

static const MessageFormat format = {{'N', 'N', 'S', 'M'}, move_summary};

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
