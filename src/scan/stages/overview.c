/* The first pass finds the labels, the shape, and the features that may be common. */
#include "postgres.h"

#include "input/block_reader.h"
#include "input/tidy.h"
#include "input/weighting.h"
#include "miscadmin.h"
#include "scan/stages/stage.h"
#include <math.h>

enum { FEATURE_NAMES, LABEL_NAMES };

static void begin(Accumulator *accumulator)
{
    Runtime *runtime = accumulator->runtime;
    FrequentNames *names = accumulator->state = ALLOCATE(runtime, FrequentNames, 2);

    names[FEATURE_NAMES] = frequent_names_create(runtime, (int32)accumulator->total.frame.capacity);
    names[LABEL_NAMES] = frequent_names_create(runtime, MAX_INTERNED_KEYS);
}

/* Counters hold whole numbers, so each sample counts at least 1 here, however light it is. */
static int64 *whole_counts(Runtime *runtime, const Matrix *matrix)
{
    int64 *counts = ALLOCATE(runtime, int64, matrix->n_features);

    for (int32 j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];
        int64 weight = (int64)ceil(sample_weight(matrix, j));

        for (const Entry *entry = sample->entries; entry < sample->entries + sample->count; entry++)
            counts[entry->index] = Min(MAX_COUNT, counts[entry->index] + weight);
        CHECK_FOR_INTERRUPTS();
    }
    return counts;
}

static void read_batch(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch,
                       Summary *part, Summary *total)
{
    const Matrix *matrix = &batch->matrix;
    Overview *overview = &part->overview;
    Targets targets = dataset_targets(batch);

    /* Only number columns have their names already. */
    if (matrix->dense && prepared->features.names)
        batch_conform(runtime, prepared, batch);
    else if (batch->state == DATASET_READ)
        dataset_tidy(runtime, batch, &prepared->request.rules);
    overview->words = batch->words;
    overview->size = dataset_size(batch);
    overview->n_fractions = part->frame.kind == KIND_SPARSE ? matrix_count_fractions(matrix) : 0;
    overview->labels = (NameCounts){batch->n_labels, batch->label_names,
                                    ALLOCATE(runtime, int64, batch->n_labels)};
    if (!matrix->dense)
        overview->features =
            (NameCounts){matrix->n_features, batch->feature_names, whole_counts(runtime, matrix)};
    for (int32 j = 0; j < matrix->n_samples; j++) {
        overview->id_bytes += (int64)strlen(batch->ids[j]);
        if (batch->texts)
            text_sample_offer(
                runtime, &overview->texts,
                (SampledText){draw_of(batch->ids[j], TEXT_SAMPLE_SEED), batch->texts[j]});
        for (int32 i = 0;
             batch->labels && batch->labels[j] != NO_LABEL && i < target_labels(&targets, j).count;
             i++)
            overview->labels.counts[target_labels(&targets, j).members[i]]++;
        if (matrix->dense && !overview->shaped_by && matrix->samples[j].count > 0) {
            overview->shape = batch->shape;
            overview->shaped_by = batch->ids[j];
        }
    }
}

static void merge(Accumulator *accumulator, const Summary *summary)
{
    Overview *total = &accumulator->total.overview;
    const Overview *part = &summary->overview;
    FrequentNames *names = accumulator->state;

    require_one_shape(origin_of_id(part->shaped_by), &part->shape, origin_of_id(total->shaped_by),
                      &total->shape);
    if (!total->shaped_by && part->shaped_by) {
        total->shape = part->shape;
        total->shaped_by = accumulator_copy(accumulator, part->shaped_by);
    }
    add_count(&total->words.numbers, part->words.numbers);
    add_count(&total->words.too_long, part->words.too_long);
    add_count(&total->words.stop_words, part->words.stop_words);
    add_count(&total->words.listed, part->words.listed);
    add_count(&total->size.n_filled, part->size.n_filled);
    add_count(&total->size.n_labelled, part->size.n_labelled);
    add_count(&total->id_bytes, part->id_bytes);
    add_count(&total->n_fractions, part->n_fractions);
    for (int32 j = 0; j < part->texts.count; j++)
        text_sample_offer(accumulator->runtime, &total->texts, part->texts.items[j]);
    frequent_names_add(&names[FEATURE_NAMES], &part->features);
    frequent_names_add(&names[LABEL_NAMES], &part->labels);
}

static void finish(Accumulator *accumulator)
{
    FrequentNames *names = accumulator->state;

    text_sample_trim(accumulator->runtime, &accumulator->total.overview.texts);
    accumulator->total.overview.features = frequent_names_list(&names[FEATURE_NAMES]);
    accumulator->total.overview.labels = frequent_names_list(&names[LABEL_NAMES]);
}

static void codec_name_counts(Codec *codec, NameCounts *counted, int64 most)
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
    int64 *counts[] = {&words->numbers,          &words->too_long,          &words->stop_words,
                       &words->listed,           &overview->id_bytes,       &overview->n_fractions,
                       &overview->size.n_filled, &overview->size.n_labelled};
    int64 size = codec_shape(codec, &overview->shape);

    require_intact(codec, size >= 1 && size <= (int64)MaxArraySize, "Its shape is out of range.");
    if (overview->shape.n_dimensions > 0)
        codec_string(codec, &overview->shaped_by);
    check_strings(codec, &overview->shaped_by, 1);
    for (size_t i = 0; i < lengthof(counts); i++)
        codec_count(codec, counts[i], MAX_COUNT);
    codec_name_counts(codec, &overview->features, MAX_COUNT);
    codec_name_counts(codec, &overview->labels, summary->n_samples);
    codec_text_sample(codec, &overview->texts);
}

const StageSpec overview_stage = {.begin = begin,
                                  .read_batch = read_batch,
                                  .merge = merge,
                                  .finish = finish,
                                  .codec = codec_overview};
