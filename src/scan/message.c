#include "postgres.h"

#include "port/pg_crc32c.h"

#include "host/heap.h"
#include "scan/stages/stage.h"

/* Messages are never stored, but a shard may run another release. */
#define VERSION 3

/* The magic, the version, and the checksum of what follows. */
#define HEADER_BYTES 12

const Subject message_subject = {"scan state",
                                 "Only nnmf.fit() and its like may call the aggregate nnmf._scan."};

void codec_frame(Codec *codec, Frame *frame)
{
    codec_choice(codec, &frame->stage, N_STAGES);
    codec_choice(codec, &frame->kind, N_FIRST_KINDS);
    codec_int32(codec, &frame->n_features);
    codec_int32(codec, &frame->rank);
    codec_int32(codec, &frame->n_labels);
    codec_int32(codec, &frame->request_checksum);
    codec_int64(codec, &frame->capacity);

    bool has_sums = stages[frame->stage]->has_sums;

    require_intact(codec,
                   frame->n_features >= has_sums && frame->n_features <= MAX_INTERNED_KEYS &&
                       frame->rank >= has_sums && frame->rank <= MAX_RANK && frame->n_labels >= 0 &&
                       frame->capacity >= !has_sums && frame->capacity <= MAX_INTERNED_KEYS &&
                       (frame->stage != STAGE_CLASSES || frame->rank == Max(1, frame->n_labels)),
                   "Its sizes are out of range.");
}

int32 message_checksum(const bytea *message)
{
    pg_crc32c crc;

    INIT_CRC32C(crc);
    COMP_CRC32C(crc, VARDATA_ANY(message) + HEADER_BYTES,
                VARSIZE_ANY_EXHDR(message) - HEADER_BYTES);
    FIN_CRC32C(crc);
    return (int32)crc;
}

static void codec_header(Codec *codec, const MessageFormat *format, int32 *checksum)
{
    const uint8 *magic = (const uint8 *)format->magic;
    int32 version = VERSION;

    codec_bytes(codec, &magic, sizeof(format->magic));
    require_intact(codec, memcmp(magic, format->magic, sizeof(format->magic)) == 0,
                   "It does not begin as it should.");
    codec_int32(codec, &version);
    if (version != VERSION)
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("nnmf scan state has an unknown format version"),
                errhint("Install the same release of nnmf on the coordinator and every shard."));
    codec_int32(codec, checksum);
}

void check_message_size(int64 bytes)
{
    if (bytes > MAX_MESSAGE_BYTES)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("a pass of the scan would return %s, but the limit is %s",
                       pretty_size((double)bytes), pretty_size(MAX_MESSAGE_BYTES)),
                errhint("Use a lower rank or max_features."));
}

bytea *message_encode(Runtime *runtime, const MessageFormat *format, void *content)
{
    Codec measure = {&message_subject, CODEC_MEASURE, runtime, .position = HEADER_BYTES};

    format->codec(&measure, content);
    check_message_size(measure.position);

    bytea *message = runtime->allocate(runtime, VARHDRSZ + measure.position, 1);
    Codec codec = {.subject = &message_subject,
                   .mode = CODEC_WRITE,
                   .runtime = runtime,
                   .bytes = (uint8 *)VARDATA(message),
                   .position = HEADER_BYTES,
                   .size = measure.position};

    SET_VARSIZE(message, VARHDRSZ + codec.size);
    format->codec(&codec, content);
    codec.position = 0;
    codec_header(&codec, format, &(int32){message_checksum(message)});
    return message;
}

void message_decode(Runtime *runtime, const MessageFormat *format, const bytea *message,
                    void *content)
{
    Codec codec = {&message_subject, CODEC_READ, runtime, (uint8 *)VARDATA_ANY(message),
                   .size = VARSIZE_ANY_EXHDR(message)};
    int32 checksum = 0;

    codec_header(&codec, format, &checksum);
    require_intact(&codec, checksum == message_checksum(message), "Its checksum does not match.");
    format->codec(&codec, content);
    require_intact(&codec, codec.position == codec.size, "It has bytes after its end.");
}
