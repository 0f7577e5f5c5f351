#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "model/features.h"
#include "score/counts.h"
#include "score/recommending.h"
#include "score/samples.h"

typedef struct Recommending {
    const Model *model;
    uint8 *had; /* a bit for each feature of the sample */
} Recommending;

static bool is_new(const void *argument, int32_t feature)
{
    const Recommending *self = argument;

    return !(self->had[feature / 8] >> feature % 8 & 1) && !feature_is_mute(self->model, feature);
}

/* A model that does not know its counts goes by the sum of its components, each by its share. */
static void rank_commonest(OpenModel *open, const Recommending *self, Ranking *best)
{
    const Model *model = open->model;
    SampleCounts known = model_sample_counts(open);
    double shares[MAX_RANK];

    for (int32 i = 0; known.counts && i < model->n_features; i++) {
        if (known.counts[i] > 0 && is_new(self, i))
            ranking_offer(best, known.counts[i] / known.total, i);
        CHECK_FOR_INTERRUPTS();
    }
    if (known.counts)
        return;
    model_need(open, SECTION(COMPONENTS));
    for (int c = 0; c < model->rank; c++)
        shares[c] = model->fitted ? model->components[c].share : 1.0 / model->rank;
    columns_rank(&open->job->runtime, model_columns(open), shares, is_new, self, best);
}

void rank_recommendations(OpenModel *open, const Matrix *single, Ranking *best)
{
    Recommending self = {open->model,
                         ALLOCATE(&open->job->runtime, uint8, open->model->n_features / 8 + 1)};
    double *scores = model_score(open, single, false).values.values;
    const Sample *sample = single->samples;

    for (int32 i = 0; i < sample->count; i++)
        if (sample->entries || sample->values[i] != 0)
            self.had[sample_feature(sample, i) / 8] |= 1 << sample_feature(sample, i) % 8;

    for (int c = shown_rank(open->model); c < open->model->rank; c++)
        scores[c] = 0;
    if (vector_norm(scores, open->model->rank) == 0)
        rank_commonest(open, &self, best);
    else
        columns_rank(&open->job->runtime, model_columns(open), scores, is_new, &self, best);
}

/* A row of W at unit norm. Returns false if it is all zero. */
static bool unit_row(const PackedBasis *basis, int32 feature, double *row)
{
    memset(row, 0, sizeof(double) * basis->rank);
    packed_row(basis, feature, row);
    for (int c = 0; c < basis->rank; c++)
        row[c] *= basis->scales[c];

    double norm = vector_norm(row, basis->rank);

    for (int c = 0; norm > 0 && c < basis->rank; c++)
        row[c] /= norm;
    return norm > 0;
}

void rank_similar_features(OpenModel *open, const List *features, Ranking *best)
{
    const Model *model = open->model;
    double wanted[MAX_RANK] = {0}, row[MAX_RANK];
    bool *is_given = ALLOCATE(&open->job->runtime, bool, model->n_features);
    ListCell *feature;

    foreach (feature, features) {
        is_given[lfirst_int(feature)] = true;
        (void)unit_row(&model->basis, lfirst_int(feature), row);
        for (int c = 0; c < model->rank; c++)
            wanted[c] += row[c];
    }

    double norm = vector_norm(wanted, model->rank);

    for (int32 i = 0; norm > 0 && i < model->n_features; i++) {
        double cosine = 0;

        CHECK_FOR_INTERRUPTS();
        if (is_given[i] || feature_is_mute(model, i) || !unit_row(&model->basis, i, row))
            continue;
        for (int c = 0; c < model->rank; c++)
            cosine += row[c] * wanted[c] / norm;
        ranking_offer(best, fmax(-1, fmin(1, cosine)), i);
    }
}
