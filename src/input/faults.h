/* Errors about a sample's values, which say where the value is. */
#pragma once

#include "input/keys.h"

/* A NULL travels as a NaN of its own, until tidying refuses it or sets it aside. */
#define UNKNOWN_BITS UINT64CONST(0x7FF800004E554C4C)

#define UNKNOWN_VALUE ((DoubleBits){UNKNOWN_BITS}.value)

static inline bool is_unknown(double value)
{
    return (DoubleBits){.value = value}.bits == UNKNOWN_BITS;
}

/*
 * Which sample a message is about. A NULL id stands for a function's argument. Every row passes one
 * on, so it is small enough for two registers.
 */
typedef struct Origin {
    union {
        const Keys *ids; /* with number, while a source is being read */
        const char *id;  /* UTF-8, once it has been; the number is then NOT_FOUND */
    };
    int32 number;
} Origin;

static inline Origin origin_of_id(const char *id)
{
    return (Origin){.id = id, NOT_FOUND};
}

/* These return phrases for messages: sample "7", at position 3, for feature "refund". */
const char *describe_sample(Origin origin);
const char *at_position(int32 index);
const char *for_feature(const char *utf8_name);

/* Raises the error that says why a value is not allowed. */
void refuse_value(Origin origin, const char *place, double value);

/* The same for a sample's weight. The earlier one is NaN unless another row has given it one. */
void refuse_weight(Origin origin, double earlier, double weight);
