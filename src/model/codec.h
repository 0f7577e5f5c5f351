/*
 * Big-endian fields, read and written by the same calls, so that a format is written
 * down once. Reading checks every length against the bytes that are there.
 */
#pragma once

#include "core/project/packed_basis.h"
#include "model/rules.h"

typedef enum CodecMode { CODEC_MEASURE, CODEC_WRITE, CODEC_READ } CodecMode;

/* What the bytes are, for the error if they are damaged. */
typedef struct Subject {
    const char *name, *remedy;
} Subject;

typedef struct Codec {
    const Subject *subject;
    CodecMode mode;
    Runtime *runtime;
    uint8 *bytes;
    int64 position, size;
} Codec;

/* Raises the error for a damaged subject unless the condition holds. */
void require_intact(const Codec *codec, bool condition, const char *detail);

/* The same for a part that does not belong with the others. */
void require_suited(const Codec *codec, bool condition);

/* When reading, refuses a count of items that the rest of the input cannot hold. */
void codec_require_room(const Codec *codec, int64 count, int64 item_bytes);

void codec_int32(Codec *codec, int32 *value);
void codec_int64(Codec *codec, int64 *value);
void codec_double(Codec *codec, double *value);
void codec_choice(Codec *codec, int32 *choice, int32 n_choices);

/* Whether an optional part follows. */
bool codec_present(Codec *codec, bool present);
void codec_flag(Codec *codec, bool *flag);

/* When reading, bytes and strings point into the input, and arrays are allocated. */
void codec_bytes(Codec *codec, const uint8 **bytes, int64 count);
void codec_string(Codec *codec, const char **string);
void codec_optional_string(Codec *codec, const char **string);
void codec_string_list(Codec *codec, Strings *list);
void codec_doubles(Codec *codec, double **values, int64 count);
void codec_int64s(Codec *codec, int64 **values, int64 count);
void codec_int32s(Codec *codec, int32 **values, int64 count);

/* Numbers of 0 or more. If they are all whole, they take as few bytes as the largest needs. */
void codec_amounts(Codec *codec, double **amounts, int64 count);

/* With nullable, an element may be NULL. */
void codec_strings(Codec *codec, const char ***strings, int64 count, bool nullable);

/* Returns the number of values in it, or some number past 32 bits. */
int64 codec_shape(Codec *codec, Shape *shape);

void codec_packed(Codec *codec, PackedBasis *basis, int32 n_rows, int rank);
