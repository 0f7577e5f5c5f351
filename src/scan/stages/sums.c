/* The later passes add up the samples: by label, or by their scores on the request's basis. */
#include "postgres.h"

#include <float.h>

#include "core/families/centroid/centroid.h"
#include "core/families/mixture/mixture.h"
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

static void add_by_label(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch,
                         Summary *part, Summary *total)
{
    int32 *classes = total->frame.n_labels > 0 ? batch_labels(runtime, prepared, batch)
                                               : ALLOCATE(runtime, int32, batch->matrix.n_samples);

    batch_conform(runtime, prepared, batch);
    centroid_add(runtime, &batch->matrix, classes, &total->sums.products, total->sums.strengths);
}

static void add_by_scores(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch,
                          Summary *part, Summary *total)
{
    batch_conform(runtime, prepared, batch);

    Projection projection =
        project_finitely(runtime, prepared->projector, (ProjectionRequest){&batch->matrix, true});

    sums_add(runtime, &total->sums, &batch->matrix, prepared->projector, &projection,
             (Scaling){prepared->request.unit, prepared->request.totals});
}

static void add_by_membership(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch,
                              Summary *part, Summary *total)
{
    batch_conform(runtime, prepared, batch);

    Projection projection =
        project_finitely(runtime, prepared->projector, (ProjectionRequest){&batch->matrix, true});

    /* A factorization's components have unit norm, so its scores are strengths. */
    if (prepared->basis.decision.kind == DECISION_NONE)
        members_of_strengths(runtime, &projection.scores);
    sums_add_members(runtime, &total->sums, &batch->matrix, &prepared->request.steering,
                     &projection, prepared->request.unit);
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
    codec_numbers(codec, sums->usage, rank, 0, DBL_MAX);
    codec_numbers(codec, sums->strengths, rank, 0, DBL_MAX);

    double *totals[] = {&sums->size, &sums->objective, &sums->squared_norm, &sums->squared_error};

    for (size_t i = 0; i < lengthof(totals); i++)
        codec_numbers(codec, totals[i], 1, 0, DBL_MAX);
}

#define SUMS .has_sums = true, .begin = begin, .merge = merge, .codec = codec_sums

const StageSpec classes_stage = {SUMS, .read_batch = add_by_label};
const StageSpec solving_stage = {SUMS, .read_batch = add_by_scores, .has_basis = true};
const StageSpec measuring_stage = {SUMS, .read_batch = add_by_scores, .has_basis = true};
const StageSpec mixing_stage = {SUMS, .read_batch = add_by_membership, .has_basis = true};
