/* What the two messages of a pass share. They cross the network, so reading checks them in full. */
#pragma once

#include "model/codec.h"

/* postgres_fdw sends a message in hexadecimal, and that must fit in one value. */
#define MAX_MESSAGE_BYTES ((int64)500 << 20)

typedef enum Stage {
    STAGE_OVERVIEW,  /* finds the labels, the shape, and the features that may be common */
    STAGE_COUNTING,  /* counts those features exactly, and draws samples */
    STAGE_CLASSES,   /* adds up the samples of each label, or all if there are no labels */
    STAGE_SOLVING,   /* scores the samples, and adds up what a step needs */
    STAGE_MEASURING, /* scores the samples, for the error alone */
    N_STAGES
} Stage;

/* What a request and its summaries agree on: enough to read and merge those without it. */
typedef struct Frame {
    int32 stage; /* Stage */
    int32 kind;  /* Kind */
    int32 n_features, rank, n_labels;
    int32 request_checksum;
    int64 capacity; /* for features in an overview, and for drawn values in a counting pass */
} Frame;

extern const Subject message_subject;

void codec_frame(Codec *codec, Frame *frame);

typedef struct MessageFormat {
    char magic[4];
    void (*codec)(Codec *codec, void *content);
} MessageFormat;

/* The message is in the runtime's memory. */
bytea *message_encode(Runtime *runtime, const MessageFormat *format, void *content);

/* The content points into the message. */
void message_decode(Runtime *runtime, const MessageFormat *format, const bytea *message,
                    void *content);

int32 message_checksum(const bytea *message);

void check_message_size(int64 bytes);
