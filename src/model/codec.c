#include "postgres.h"

#include <math.h>

#include "port/pg_bswap.h"

#include "model/codec.h"

void require_intact(const Codec *codec, bool condition, const char *detail)
{
    if (!condition)
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("nnmf %s is damaged", codec->subject->name), errdetail("%s", detail),
                errhint("%s", codec->subject->remedy));
}

void require_suited(const Codec *codec, bool condition)
{
    require_intact(codec, condition, "Its parts do not suit its method.");
}

void codec_require_room(const Codec *codec, int64 count, int64 item_bytes)
{
    if (codec->mode == CODEC_READ)
        require_intact(codec, count >= 0 && count <= (codec->size - codec->position) / item_bytes,
                       "It ends too early.");
}

/* Moves one field between memory and the bytes, in the direction of the codec's mode. */
static void transfer(Codec *codec, void *field, int64 size)
{
    codec_require_room(codec, size, 1);
    if (codec->mode == CODEC_READ)
        memcpy(field, codec->bytes + codec->position, size);
    else if (codec->mode == CODEC_WRITE && size > 0)
        memcpy(codec->bytes + codec->position, field, size);
    codec->position += size;
}

void codec_int32(Codec *codec, int32 *value)
{
    uint32 bits = pg_hton32((uint32)*value);

    transfer(codec, &bits, sizeof(bits));
    *value = (int32)pg_ntoh32(bits);
}

void codec_int64(Codec *codec, int64 *value)
{
    uint64 bits = pg_hton64((uint64)*value);

    transfer(codec, &bits, sizeof(bits));
    *value = (int64)pg_ntoh64(bits);
}

void codec_double(Codec *codec, double *value)
{
    int64 bits = (int64)(DoubleBits){.value = *value}.bits;

    codec_int64(codec, &bits);
    *value = (DoubleBits){(uint64)bits}.value;
}

void codec_choice(Codec *codec, int32 *choice, int32 n_choices)
{
    codec_int32(codec, choice);
    require_intact(codec, *choice >= 0 && *choice < n_choices, "It holds an unknown choice.");
}

bool codec_present(Codec *codec, bool present)
{
    uint8 flag = present;

    transfer(codec, &flag, sizeof(flag));
    require_intact(codec, flag <= 1, "A flag is neither set nor clear.");
    return flag;
}

void codec_flag(Codec *codec, bool *flag)
{
    *flag = codec_present(codec, *flag);
}

void codec_bytes(Codec *codec, const uint8 **bytes, int64 count)
{
    if (codec->mode != CODEC_READ) {
        transfer(codec, unconstify(uint8 *, *bytes), count);
        return;
    }
    codec_require_room(codec, count, 1);
    *bytes = codec->bytes + codec->position;
    codec->position += count;
}

void codec_string(Codec *codec, const char **string)
{
    size_t length = codec->mode == CODEC_READ ? strnlen((char *)codec->bytes + codec->position,
                                                        codec->size - codec->position)
                                              : strlen(*string);

    codec_bytes(codec, (const uint8 **)string, (int64)length + 1);
}

void codec_optional_string(Codec *codec, const char **string)
{
    if (codec_present(codec, *string))
        codec_string(codec, string);
}

/* Returns the array to transfer the items of, which takes at least least_bytes for each. */
static void *begin_array(Codec *codec, void *items, int64 count, size_t size, int64 least_bytes)
{
    codec_require_room(codec, count, least_bytes);
    return codec->mode == CODEC_READ ? codec->runtime->allocate(codec->runtime, count, size)
                                     : items;
}

static void poll_at(const Codec *codec, int64 i)
{
    if (i % TASK_WORK == 0)
        codec->runtime->poll(codec->runtime);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#define DEFINE_ARRAY_CODEC(type)                                                                   \
    void codec_##type##s(Codec *codec, type **values, int64 count)                                 \
    {                                                                                              \
        *values = begin_array(codec, *values, count, sizeof(type), sizeof(type));                  \
        if (codec->mode == CODEC_MEASURE)                                                          \
            codec->position += count * (int64)sizeof(type);                                        \
        for (int64 i = 0; codec->mode != CODEC_MEASURE && i < count; i++) {                        \
            poll_at(codec, i);                                                                     \
            codec_##type(codec, &(*values)[i]);                                                    \
        }                                                                                          \
    }

DEFINE_ARRAY_CODEC(double)
DEFINE_ARRAY_CODEC(int64)
DEFINE_ARRAY_CODEC(int32)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The fewest bytes that hold each of these amounts exactly. */
static int32 narrowest_width(const double *counts, int64 length)
{
    double largest = 0;

    for (int64 i = 0; i < length; i++)
        largest = counts[i] == floor(counts[i]) ? Max(largest, counts[i]) : INFINITY;
    return largest <= PG_UINT8_MAX    ? 1
           : largest <= PG_UINT16_MAX ? 2
           : largest <= PG_UINT32_MAX ? 4
                                      : 8;
}

void codec_amounts(Codec *codec, double **amounts, int64 count)
{
    int32 width = codec->mode == CODEC_READ ? 0 : narrowest_width(*amounts, count);

    codec_int32(codec, &width);
    if (width == sizeof(double)) {
        codec_doubles(codec, amounts, count);
        return;
    }
    require_intact(codec, width == 1 || width == 2 || width == 4, "A width is unknown.");
    *amounts = begin_array(codec, *amounts, count, sizeof(double), width);
    for (int64 i = 0; i < count; i++) {
        uint32 bits = pg_hton32((uint32)(*amounts)[i]);

        poll_at(codec, i);
        transfer(codec, (char *)(&bits + 1) - width, width);
        (*amounts)[i] = pg_ntoh32(bits);
    }
}

void codec_strings(Codec *codec, const char ***strings, int64 count, bool nullable)
{
    *strings = begin_array(codec, *strings, count, sizeof(char *), 1);
    for (int64 i = 0; i < count; i++) {
        poll_at(codec, i);
        (nullable ? codec_optional_string : codec_string)(codec, &(*strings)[i]);
    }
}

void codec_string_list(Codec *codec, Strings *list)
{
    codec_int32(codec, &list->count);
    codec_strings(codec, &list->items, list->count, false);
}

int64 codec_shape(Codec *codec, Shape *shape)
{
    int64 size = 1;

    codec_int32(codec, &shape->n_dimensions);
    require_intact(codec, shape->n_dimensions >= 0 && shape->n_dimensions <= MAXDIM,
                   "Its number of dimensions is out of range.");
    for (int d = 0; d < shape->n_dimensions; d++) {
        codec_int32(codec, &shape->lengths[d]);
        size = smaller(size * larger(0, shape->lengths[d]), PG_INT32_MAX + INT64CONST(1));
    }
    return size;
}

void codec_packed(Codec *codec, PackedBasis *basis, int32 n_rows, int rank)
{
    int64 n_weights = (int64)n_rows * rank;

    basis->n_rows = n_rows;
    basis->rank = rank;
    codec_int32(codec, &basis->value_bytes);
    codec_int64(codec, &basis->n_values);
    require_intact(codec,
                   (basis->value_bytes == sizeof(float) || basis->value_bytes == sizeof(double)) &&
                       basis->n_values >= 0 && basis->n_values <= n_weights,
                   "The size of its basis is out of range.");
    codec_doubles(codec, &basis->scales, rank);
    codec_bytes(codec, &basis->bitmap, bitmap_bytes(basis));
    codec_bytes(codec, &basis->values, basis->n_values * basis->value_bytes);
    if (codec->mode == CODEC_READ)
        require_intact(codec, packed_find_rows(codec->runtime, basis) == basis->n_values,
                       "Its basis does not have the stated number of weights.");
}
