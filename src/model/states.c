#include "postgres.h"

#include "core/families/centroid/centroid.h"
#include "core/families/factors/factors.h"
#include "core/families/linear/linear.h"
#include "core/families/mixture/mixture.h"
#include "model/states.h"

/* A state that scoring needs begins with one of these. Release 0.3.0 added fields after the rest.
 */
enum { ONE_LABEL = 1, LABEL_SET, MIXTURE, HAS_ADDITIONS = 4 };

static void codec_overlaps(Codec *codec, void *state, int rank, int32 n_features)
{
    Overlaps *overlaps = state;

    require_suited(codec, codec_present(codec, true));
    codec_double(codec, &overlaps->norm);
    codec_doubles(codec, &overlaps->values, (int64)rank * rank);
}

static void codec_centroids(Codec *codec, void *state, int rank, int32 n_features)
{
    require_suited(codec, !codec_present(codec, false));
    codec_doubles(codec, &((Centroids *)state)->sizes, rank);
}

static void codec_mixture(Codec *codec, void *state, int rank)
{
    Mixture *mixture = state;
    int32 kind = MIXTURE | HAS_ADDITIONS;

    codec_int32(codec, &kind);
    require_suited(codec, (kind & ~HAS_ADDITIONS) == MIXTURE);
    codec_double(codec, &mixture->slope);
    codec_double(codec, &(double){0}); /* A softmax has no use for an offset. */
    codec_doubles(codec, &mixture->intercepts, rank);
    codec_double(codec, &mixture->smoothing);
    codec_double(codec, &mixture->padding);
    codec_doubles(codec, &mixture->sizes, rank);
    if (!(kind & HAS_ADDITIONS))
        return;
    codec_double(codec, &mixture->size_power);
    codec_double(codec, &mixture->least_evidence);
    if (mixture->least_evidence > 0)
        codec_doubles(codec, &mixture->usual_evidence, rank);
    codec_int32(codec, &mixture->n_embedded);
    if (mixture->n_embedded > 0) {
        codec_doubles(codec, &mixture->lengths, rank);
        codec_doubles(codec, &mixture->priors, rank);
    }
}

static void codec_linear(Codec *codec, void *state, int rank)
{
    Linear *linear = state;
    int32 kind = (linear->has_sets ? LABEL_SET : ONE_LABEL) | HAS_ADDITIONS;

    codec_int32(codec, &kind);
    linear->has_sets = (kind & ~HAS_ADDITIONS) == LABEL_SET;
    require_suited(codec, linear->has_sets || (kind & ~HAS_ADDITIONS) == ONE_LABEL);
    codec_double(codec, &linear->slope);
    codec_double(codec, &linear->offset);
    codec_doubles(codec, &linear->intercepts, rank);
    if (kind & HAS_ADDITIONS)
        codec_double(codec, &linear->usual_evidence);
}

/* Its values are exact in single precision. */
static void codec_row(Codec *codec, Sample *row)
{
    codec_int32(codec, &row->count);
    codec_require_room(codec, row->count, 2 * sizeof(int32));
    if (codec->mode == CODEC_READ)
        row->entries = ALLOCATE(codec->runtime, Entry, row->count);
    for (int32 i = 0; i < row->count; i++) {
        int32 index = row->entries[i].index,
              bits = (int32)(FloatBits){.value = (float)row->entries[i].value}.bits;

        codec_int32(codec, &index);
        codec_int32(codec, &bits);
        row->entries[i] = (Entry){index, (FloatBits){(uint32)bits}.value};
    }
    codec->runtime->poll(codec->runtime);
}

static void codec_history(Codec *codec, void *state, int rank, int32 n_features)
{
    Linear *linear = state;

    if (codec->mode == CODEC_READ) {
        linear->history = ALLOCATE(codec->runtime, History, 1);
        *linear->history = (History){n_features, .means = ALLOCATE(codec->runtime, Sample, rank),
                                     .activity = ALLOCATE(codec->runtime, Sample, rank)};
    }

    History *history = linear->history;

    codec_double(codec, &history->cost);
    codec_flag(codec, &history->balances);
    if (codec_present(codec, history->scaling.scales)) {
        codec_doubles(codec, &history->scaling.centers, n_features);
        codec_doubles(codec, &history->scaling.scales, n_features);
        codec_doubles(codec, &history->scaling.reaches, n_features);
    }
    codec_double(codec, &history->weight);
    codec_doubles(codec, &history->squares, n_features);
    codec_doubles(codec, &history->sizes, rank);
    for (int c = 0; c < rank; c++) {
        codec_row(codec, &history->means[c]);
        codec_row(codec, &history->activity[c]);
    }
}

static bool has_history(const void *state)
{
    return ((const Linear *)state)->history;
}

/* A state has a part that scoring needs, a part that only updates need, or both. */
typedef struct StateCodec {
    const Family *family;
    size_t size;
    void (*for_scoring)(Codec *codec, void *state, int rank);
    void (*for_updates)(Codec *codec, void *state, int rank, int32 n_features);
    bool (*has_second_part)(const void *state); /* NULL if every state has */
} StateCodec;

static const StateCodec state_codecs[] = {
    {&hals_family, sizeof(Overlaps), .for_updates = codec_overlaps},
    {&centroid_family, sizeof(Centroids), .for_updates = codec_centroids},
    {&mixture_family, sizeof(Mixture), codec_mixture},
    {&linear_family, sizeof(Linear), codec_linear, codec_history, has_history},
    {NULL},
};

/* The family's row in the table, or the last if it has no state. */
static const StateCodec *codec_of(const Family *family)
{
    const StateCodec *row = state_codecs;

    while (row->family && row->family != family)
        row++;
    return row;
}

bool scores_by_state(const Family *family)
{
    return codec_of(family)->for_scoring;
}

bool state_serves_updates(const Family *family, const void *state)
{
    return state &&
           (!codec_of(family)->has_second_part || codec_of(family)->has_second_part(state));
}

bool has_state_for_updates(const Family *family, const void *state)
{
    return codec_of(family)->for_updates && state_serves_updates(family, state);
}

void codec_state_for_scoring(Codec *codec, const Family *family, void **state, int rank)
{
    require_suited(codec, scores_by_state(family));
    if (codec->mode == CODEC_READ)
        *state = codec->runtime->allocate(codec->runtime, 1, codec_of(family)->size);
    codec_of(family)->for_scoring(codec, *state, rank);
}

void codec_state_for_updates(Codec *codec, const Family *family, void **state, int rank,
                             int32 n_features)
{
    const StateCodec *own = codec_of(family);

    require_suited(codec, own->for_updates && (*state || !own->for_scoring));
    /* The first part may be in the session's cache, which an error must leave as it was. */
    if (codec->mode == CODEC_READ) {
        void *copy = codec->runtime->allocate(codec->runtime, 1, own->size);

        *state = *state ? memcpy(copy, *state, own->size) : copy;
    }
    if (own->for_updates)
        own->for_updates(codec, *state, rank, n_features);
}

void codec_family(Codec *codec, const Family **family)
{
    int32 row = (int32)(codec_of(*family) - state_codecs);

    codec_choice(codec, &row, lengthof(state_codecs) - 1);
    *family = state_codecs[row].family;
}
