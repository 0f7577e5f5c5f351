#include "postgres.h"

#include "access/detoast.h"
#include "common/cryptohash.h"

#include "model/format.h"
#include "model/format_1.h"
#include "util/utf8.h"

static const ModelHeader current_header = {{'N', 'N', 'M', 'F'}, {0, 0, 0, 2}, {0}};

const Subject model_subject = {"model", "Restore it from a backup, or fit it again."};

#define BYTES_BETWEEN_POLLS ((int64)16 << 20)

/* The size of the model's value. A size over the limit is an error. */
static int64 checked_size(Runtime *runtime, Model model)
{
    Codec codec = {&model_subject, CODEC_MEASURE, runtime, .position = sizeof(ModelHeader)};

    format_2_write(&codec, &model);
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

/* The digest is cryptographic, because the cache trusts it to tell models apart. */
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
    Codec codec = {.subject = &model_subject,
                   .mode = CODEC_WRITE,
                   .runtime = runtime,
                   .bytes = (uint8 *)header,
                   .position = sizeof(ModelHeader),
                   .size = size};

    SET_VARSIZE(value, VARHDRSZ + size);
    *header = current_header;
    format_2_write(&codec, &fields);
    compute_digest(runtime, codec.bytes, size, header->digest);
    return value;
}

void text_rules_digest(Runtime *runtime, TextRules text, uint8 *digest)
{
    Codec codec = {.mode = CODEC_MEASURE, .runtime = runtime, .position = sizeof(ModelHeader)};

    codec_text_rules(&codec, &text);
    codec.bytes = ALLOCATE(runtime, uint8, codec.position);
    codec.mode = CODEC_WRITE;
    codec.position = sizeof(ModelHeader);
    codec_text_rules(&codec, &text);
    compute_digest(runtime, codec.bytes, codec.position, digest);
    RELEASE(runtime, codec.bytes);
}

static int format_of(const ModelHeader *header)
{
    return (int)read_big_endian(header->version);
}

ModelHeader model_header(Datum value)
{
    struct varlena *start = PG_DETOAST_DATUM_SLICE(value, 0, sizeof(ModelHeader));
    ModelHeader header = {0};

    memcpy(&header, VARDATA_ANY(start), VARSIZE_ANY_EXHDR(start));
    require_intact(&(Codec){&model_subject},
                   VARSIZE_ANY_EXHDR(start) == sizeof(header) &&
                       memcmp(header.magic, current_header.magic, sizeof(header.magic)) == 0,
                   "It does not begin as a model does.");
    if (format_of(&header) < 1 || format_of(&header) > format_of(&current_header))
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("nnmf model has an unknown format version"),
                errhint("It is damaged, or was made by a later release of nnmf."));
    pfree(start);
    return header;
}

/* Returns a codec over one stretch of a value, without detoasting the rest. */
static Codec fetch(Job *job, Datum value, Extent extent)
{
    return (Codec){&model_subject, CODEC_READ, &job->runtime,
                   heap_fetch_slice(&job->heap, value, extent.offset, extent.length),
                   .size = extent.length};
}

/* Decodes one stretch of a value, which the reader must use up. */
static void read_part(Job *job, Datum value, Extent extent, void (*read)(Codec *, Model *),
                      Model *model)
{
    Codec codec = fetch(job, value, extent);
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);

    read(&codec, model);
    MemoryContextSwitchTo(caller);
    require_intact(&codec, codec.position == codec.size, "It has bytes after its end.");
}

/* Only a long list of stop words makes a summary longer than this. */
#define USUAL_SUMMARY_BYTES 4096

/* Reads the summary alone if that is all that is wanted, and else the whole model. */
static Sections read_format_1(Job *job, Datum value, int32 size, Sections wanted, Model *model)
{
    for (int64 length = USUAL_SUMMARY_BYTES; !(wanted & ~SECTION(SUMMARY)) && length / 4 < size;
         length *= 4) {
        Codec start = fetch(job, value, (Extent){sizeof(ModelHeader), (int32)Min(size, length)});

        if (format_1_read_summary(&start, model))
            return SECTION(SUMMARY);
    }
    read_part(job, value, (Extent){sizeof(ModelHeader), size}, format_1_read, model);
    return ALL_SECTIONS;
}

/* Reads the header, and then the table of sections or a model of format 1. */
static void begin_reading(Job *job, Datum value, Sections wanted, StoredModel *stored)
{
    ModelHeader header = model_header(value);
    int64 size = (int64)toast_raw_datum_size(value) - VARHDRSZ;

    require_intact(&(Codec){&model_subject}, size <= MAX_MODEL_BYTES,
                   "It is larger than any model.");
    stored->model.stamp = (Stamp)((uint64)read_big_endian(header.digest) << 32 |
                                  read_big_endian(header.digest + sizeof(uint32)));
    if (format_of(&header) == 1) {
        stored->read =
            read_format_1(job, value, (int32)(size - sizeof(header)), wanted, &stored->model);
    } else {
        Codec table = fetch(
            job, value, (Extent){0, (int32)smaller(size, sizeof(header) + LARGEST_TABLE_BYTES)});

        table.position = sizeof(header);
        format_2_read_table(&table, size, stored->extents);
    }
}

void model_read(Job *job, Datum value, Sections wanted, StoredModel *stored)
{
    /* Format 1 has no table of sections. */
    if (stored->extents[SECTION_SUMMARY].offset == 0)
        begin_reading(job, value, wanted, stored);
    for (int id = N_SECTIONS - 1; id >= 0; id--)
        wanted |= (SECTION(RULES) - 1) | (wanted & 1U << id ? sections[id].needs : 0);
    for (int id = 0; id < N_SECTIONS; id++) {
        if (!(wanted & ~stored->read & 1U << id) || stored->extents[id].offset == 0)
            continue;
        read_part(job, value, stored->extents[id], sections[id].codec, &stored->model);
        ereport(DEBUG2, errmsg_internal("nnmf: read the section %s", sections[id].tag));
    }
    stored->read |= wanted;
}

Model model_of_value(Job *job, Datum value, Sections wanted)
{
    StoredModel stored = {0};

    model_read(job, value, wanted, &stored);
    return stored.model;
}

void model_validate(Job *job, const bytea *value)
{
    ModelHeader header = model_header(PointerGetDatum(value));
    uint8 digest[DIGEST_BYTES];

    compute_digest(&job->runtime, (const uint8 *)VARDATA(value), VARSIZE(value) - VARHDRSZ, digest);
    require_intact(&(Codec){&model_subject}, memcmp(digest, header.digest, DIGEST_BYTES) == 0,
                   "Its checksum does not match.");

    Model model = model_of_value(job, PointerGetDatum(value), ALL_SECTIONS);

    model_check(&job->runtime, &model, &model_subject);
}
