#include "postgres.h"

#include "common/cryptohash.h"
#include "fmgr.h"

#include "host/heap.h"
#include "model/format.h"
#include "util/utf8.h"

static const ModelHeader current_header = {{'N', 'N', 'M', 'F'}, {0, 0, 0, 1}, {0}};

const Subject model_subject = {"model", "Restore it from a backup, or fit it again."};

#define BYTES_BETWEEN_POLLS ((int64)16 << 20)

static void codec_dimensions(Codec *codec, Model *model)
{
    codec_int32(codec, &model->method);
    codec_int32(codec, &model->kind);
    codec_int32(codec, &model->rank);
    codec_int32(codec, &model->n_features);

    int64 size = codec_shape(codec, &model->shape);

    require_intact(codec,
                   model->method >= 0 && model->method < N_METHODS && model->kind >= 0 &&
                       model->kind < N_KINDS,
                   "Its method or kind is unknown.");
    require_intact(codec, model->rank >= 1 && model->rank <= MAX_RANK && model->n_features >= 1,
                   "Its rank or number of features is out of range.");
    require_intact(codec, (model->shape.n_dimensions > 0) == (model->kind == KIND_DENSE),
                   "Its shape does not suit its kind.");
    require_intact(codec, model->kind != KIND_DENSE || size == model->n_features,
                   "Its shape does not match its number of features.");
}

static void codec_fit_facts(Codec *codec, FitFacts *fit, int rank)
{
    codec_int64(codec, &fit->n_samples);
    codec_int64(codec, &fit->n_empty_samples);
    codec_int64(codec, &fit->n_nonzeros);
    codec_double(codec, &fit->objective);
    codec_double(codec, &fit->error);
    codec_double(codec, &fit->relative_error);
    codec_int32(codec, &fit->converged);
    codec_int32(codec, &fit->iterations);
    codec_doubles(codec, &fit->objectives, fit->iterations);
    codec_doubles(codec, &fit->shares, rank);
}

static void codec_label_numbers(Codec *codec, int32 **numbers, int32 count, int32 n_names)
{
    codec_int32s(codec, numbers, count);
    for (int32 i = 0; codec->mode == CODEC_READ && i < count; i++)
        require_intact(codec, (*numbers)[i] >= 0 && (*numbers)[i] < n_names,
                       "A label is out of range.");
}

static void codec_labels(Codec *codec, Model *model)
{
    Labels *labels = &model->labels;

    codec_int32(codec, &labels->n_names);
    codec_strings(codec, &labels->names, labels->n_names, false);
    if (model->method == METHOD_CENTROID)
        codec_label_numbers(codec, &labels->of_components, model->rank, labels->n_names);
    codec_int32(codec, &labels->n_examples);
    codec_strings(codec, &labels->example_ids, labels->n_examples, false);
    codec_label_numbers(codec, &labels->of_examples, labels->n_examples, labels->n_names);
    if (labels->n_examples > 0)
        codec_packed(codec, &labels->example_scores, labels->n_examples, model->rank);
}

/* The format after the header, for reading and writing alike. */
static void codec_model(Codec *codec, Model *model)
{
    codec_dimensions(codec, model);
    codec_string(codec, &model->options);
    codec_string(codec, &model->given_options);
    if (model_is_fitted(model))
        codec_fit_facts(codec, &model->fit, model->rank);
    codec_strings(codec, &model->component_names, model->rank, true);
    if (codec_present(codec, model->feature_names) || model->kind != KIND_DENSE)
        codec_strings(codec, &model->feature_names, model->n_features, false);
    if (codec_present(codec, model->displays))
        codec_strings(codec, &model->displays, model->n_features, true);
    if (codec_present(codec, model->idf))
        codec_doubles(codec, &model->idf, model->n_features);
    codec_labels(codec, model);
    codec_packed(codec, &model->basis, model->n_features, model->rank);
}

static int64 checked_size(Runtime *runtime, Model model)
{
    Codec codec = {&model_subject, CODEC_MEASURE, runtime, .position = sizeof(ModelHeader)};

    codec_model(&codec, &model);
    if (codec.position > MAX_MODEL_BYTES)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("the model would take up to %s, but the limit is %s",
                       pretty_size((double)codec.position), pretty_size(MAX_MODEL_BYTES)),
                errdetail("It has %d features and %d labelled samples at rank %d.",
                          model.n_features, model.labels.n_examples, model.rank),
                errhint("Use a lower rank, fewer labelled samples, or fewer features by way of "
                        "min_df or max_features."));
    return codec.position;
}

void model_check_size(Runtime *runtime, const Model *model)
{
    (void)checked_size(runtime, *model);
}

/* A cryptographic digest, because the cache trusts it to tell models apart. */
static void compute_digest(Runtime *runtime, const uint8 *bytes, int64 size, uint8 *digest)
{
    pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);
    bool failed = pg_cryptohash_init(hash) < 0 ||
                  pg_cryptohash_update(hash, bytes, offsetof(ModelHeader, digest)) < 0;

    for (int64 done = sizeof(ModelHeader); !failed && done < size; done += BYTES_BETWEEN_POLLS) {
        runtime->poll(runtime);
        failed =
            pg_cryptohash_update(hash, bytes + done, smaller(BYTES_BETWEEN_POLLS, size - done)) < 0;
    }
    if (failed || pg_cryptohash_final(hash, digest, DIGEST_BYTES) < 0)
        ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR), errmsg("could not compute a SHA-256 digest"));
    pg_cryptohash_free(hash);
}

bytea *model_encode(Runtime *runtime, const Model *model)
{
    Model fields = *model;
    int64 size = checked_size(runtime, fields);
    bytea *value = palloc(VARHDRSZ + size);
    ModelHeader *header = (ModelHeader *)VARDATA(value);
    Codec codec = {&model_subject,  CODEC_WRITE,         runtime,
                   (uint8 *)header, sizeof(ModelHeader), size};

    SET_VARSIZE(value, VARHDRSZ + size);
    *header = current_header;
    codec_model(&codec, &fields);
    compute_digest(runtime, codec.bytes, size, header->digest);
    return value;
}

Datum model_with_name(Runtime *runtime, const Model *model, int32 component, const char *name)
{
    if (component > model->rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the model has no component %d", component),
                errhint("Its components are numbered from 1 to %d.", model->rank));

    Model named = *model;

    named.component_names = ALLOCATE(runtime, const char *, model->rank);
    memcpy(named.component_names, model->component_names, sizeof(char *) * model->rank);
    named.component_names[component - 1] = name ? to_utf8(name) : NULL;
    return PointerGetDatum(model_encode(runtime, &named));
}

static const ModelHeader *checked_header(const uint8 *bytes, int64 size)
{
    const ModelHeader *header = (const ModelHeader *)bytes;

    require_intact(&(Codec){&model_subject},
                   size >= (int64)sizeof(ModelHeader) &&
                       memcmp(header->magic, current_header.magic, sizeof(header->magic)) == 0,
                   "It does not begin as a model does.");
    if (memcmp(header->version, current_header.version, sizeof(header->version)) != 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("nnmf model has an unknown format version"),
                errhint("It is damaged, or was made by a later release of nnmf."));
    require_intact(&(Codec){&model_subject}, size <= MAX_MODEL_BYTES,
                   "It is larger than any model.");
    return header;
}

Model model_decode(Runtime *runtime, const uint8 *bytes, int64 size)
{
    Model model = {0};
    Codec codec = {&model_subject,      CODEC_READ, runtime, unconstify(uint8 *, bytes),
                   sizeof(ModelHeader), size};

    (void)checked_header(bytes, size);
    codec_model(&codec, &model);
    require_intact(&codec, codec.position == size, "It has bytes after its end.");
    return model;
}

Model model_of_value(Runtime *runtime, Datum value)
{
    struct varlena *flat = PG_DETOAST_DATUM_PACKED(value);

    return model_decode(runtime, (uint8 *)VARDATA_ANY(flat), VARSIZE_ANY_EXHDR(flat));
}

void model_verify_digest(Runtime *runtime, const uint8 *bytes, int64 size)
{
    const ModelHeader *header = checked_header(bytes, size);
    uint8 digest[DIGEST_BYTES];

    compute_digest(runtime, bytes, size, digest);
    require_intact(&(Codec){&model_subject}, memcmp(digest, header->digest, DIGEST_BYTES) == 0,
                   "Its checksum does not match.");
}

ModelHeader model_header(Datum value)
{
    struct varlena *start = PG_DETOAST_DATUM_SLICE(value, 0, sizeof(ModelHeader));
    ModelHeader header = *checked_header((uint8 *)VARDATA_ANY(start), VARSIZE_ANY_EXHDR(start));

    pfree(start);
    return header;
}
