#include "postgres.h"

#include "core/families/centroid/centroid.h"
#include "core/families/factors/factors.h"
#include "core/families/linear/linear.h"
#include "core/families/mixture/mixture.h"
#include "model/states.h"

/* A state that scoring needs begins with one of these. */
enum { ONE_LABEL = 1, LABEL_SET, MIXTURE };

static void codec_overlaps(Codec *codec, void *state, int rank)
{
    Overlaps *overlaps = state;

    require_suited(codec, codec_present(codec, true));
    codec_double(codec, &overlaps->norm);
    codec_doubles(codec, &overlaps->values, (int64)rank * rank);
}

static void codec_centroids(Codec *codec, void *state, int rank)
{
    require_suited(codec, !codec_present(codec, false));
    codec_doubles(codec, &((Centroids *)state)->sizes, rank);
}

static void codec_mixture(Codec *codec, void *state, int rank)
{
    Mixture *mixture = state;
    int32 kind = MIXTURE;

    codec_int32(codec, &kind);
    require_suited(codec, kind == MIXTURE);
    codec_double(codec, &mixture->slope);
    codec_double(codec, &(double){0}); /* A softmax has no use for an offset. */
    codec_doubles(codec, &mixture->intercepts, rank);
    codec_double(codec, &mixture->smoothing);
    codec_double(codec, &mixture->padding);
    codec_doubles(codec, &mixture->sizes, rank);
}

static void codec_linear(Codec *codec, void *state, int rank)
{
    Linear *linear = state;
    int32 kind = linear->has_sets ? LABEL_SET : ONE_LABEL;

    codec_int32(codec, &kind);
    require_suited(codec, kind == ONE_LABEL || kind == LABEL_SET);
    linear->has_sets = kind == LABEL_SET;
    codec_double(codec, &linear->slope);
    codec_double(codec, &linear->offset);
    codec_doubles(codec, &linear->intercepts, rank);
}

typedef struct StateCodec {
    const Family *family;
    void (*codec)(Codec *codec, void *state, int rank);
    size_t size;
    bool is_for_scoring;
} StateCodec;

static const StateCodec state_codecs[] = {
    {&hals_family, codec_overlaps, sizeof(Overlaps)},
    {&centroid_family, codec_centroids, sizeof(Centroids)},
    {&mixture_family, codec_mixture, sizeof(Mixture), true},
    {&linear_family, codec_linear, sizeof(Linear), true},
};

/* The family's row in the table of codecs, or the number of rows if it has no state. */
static int32 row_of(const Family *family)
{
    int32 row = 0;

    while (row < (int32)lengthof(state_codecs) && state_codecs[row].family != family)
        row++;
    return row;
}

bool scores_by_state(const Family *family)
{
    return row_of(family) < (int32)lengthof(state_codecs) &&
           state_codecs[row_of(family)].is_for_scoring;
}

void codec_state(Codec *codec, const Family *family, void **state, int rank)
{
    require_suited(codec, row_of(family) < (int32)lengthof(state_codecs));

    const StateCodec *own = &state_codecs[row_of(family)];

    if (codec->mode == CODEC_READ)
        *state = codec->runtime->allocate(codec->runtime, 1, own->size);
    own->codec(codec, *state, rank);
}

void codec_family(Codec *codec, const Family **family)
{
    int32 row = row_of(*family);

    codec_choice(codec, &row, lengthof(state_codecs));
    *family = state_codecs[row].family;
}
