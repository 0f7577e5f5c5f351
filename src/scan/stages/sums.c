/* The later passes add up the samples: by label, or by their scores on the request's basis. */
#include "postgres.h"

#include <float.h>

#include "model/overflow.h"
#include "scan/stages/stage.h"

/* Only a step for W needs the products. */
static int32 frame_product_rows(const Frame *frame)
{
    return frame->stage == STAGE_MEASURING ? 0 : frame->n_features;
}

static void begin(Accumulator *accumulator)
{
    const Frame *frame = &accumulator->total.frame;

    accumulator->total.sums =
        sums_create(accumulator->runtime, frame_product_rows(frame), frame->rank);
}

static void add_batch_by_label(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch,
                               Summary *part, Summary *total)
{
    Targets targets = total->frame.n_labels > 0
                          ? batch_targets(runtime, prepared, batch)
                          : (Targets){1, 1, ALLOCATE(runtime, int32, batch->matrix.n_samples)};

    batch_conform(runtime, prepared, batch);
    add_by_label(runtime, &batch->matrix, &targets, &total->sums.products, total->sums.strengths);
}

static void add_batch_by_scores(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch,
                                Summary *part, Summary *total)
{
    batch_conform(runtime, prepared, batch);

    Scores scores =
        score_finitely(runtime, prepared->scorer,
                       (ProjectionRequest){&batch->matrix, prepared->request.family->reconstructs,
                                           .may_differ = true});
    Summing summing = prepared->request.summing;

    if (summing.costs)
        summing.targets = batch_targets(runtime, prepared, batch);

    prepared->request.adder->add(runtime, &total->sums, &batch->matrix, &scores, &summing);
}

/* A batch's summary has no sums, because they went straight to the total. */
static void merge(Accumulator *accumulator, const Summary *part)
{
    if (part->sums.usage)
        sums_merge(accumulator->runtime, &accumulator->total.sums, &part->sums);
}

static void codec_sums(Codec *codec, Summary *summary)
{
    const Frame *frame = &summary->frame;
    Sums *sums = &summary->sums;
    int32 n_rows = frame_product_rows(frame), rank = frame->rank;

    codec_require_room(codec, ((int64)n_rows + rank) * rank, sizeof(double));
    if (codec->mode == CODEC_READ)
        *sums = sums_create(codec->runtime, n_rows, rank);
    for (int32 i = 0; i < n_rows; i++)
        codec_numbers(codec, factor_row(&sums->products, i), rank, -DBL_MAX, DBL_MAX);
    for (int c = 0; c < rank; c++)
        codec_numbers(codec, factor_row(&sums->gram, c), rank, 0, DBL_MAX);
    codec_numbers(codec, sums->usage, rank, -DBL_MAX, DBL_MAX);
    codec_numbers(codec, sums->losses, rank, 0, DBL_MAX);
    codec_numbers(codec, sums->strengths, rank, 0, DBL_MAX);

    double *totals[] = {&sums->size, &sums->objective, &sums->squared_norm, &sums->squared_error};

    for (size_t i = 0; i < lengthof(totals); i++)
        codec_numbers(codec, totals[i], 1, 0, DBL_MAX);
}

#define SUMS .has_sums = true, .begin = begin, .merge = merge, .codec = codec_sums

const StageSpec classes_stage = {SUMS, .read_batch = add_batch_by_label};
const StageSpec solving_stage = {SUMS, .read_batch = add_batch_by_scores, .has_basis = true};
const StageSpec measuring_stage = {SUMS, .read_batch = add_batch_by_scores, .has_basis = true};
