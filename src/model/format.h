/* A model to and from the bytes of its value. docs/model-format.md describes them. */
#pragma once

#include "model/codec.h"

#define DIGEST_BYTES 32

typedef struct ModelHeader {
    char magic[4];
    uint8 version[4];
    uint8 digest[DIGEST_BYTES]; /* SHA-256 of all other bytes */
} ModelHeader;

extern const Subject model_subject;

/* Refuses a model that would be too large. It reads none of the arrays of numbers. */
void model_check_size(Runtime *runtime, const Model *model);

bytea *model_encode(Runtime *runtime, const Model *model);

/* The value of a copy in which this component, counted from 1, has this name or none. */
Datum model_with_name(Runtime *runtime, const Model *model, int32 component, const char *name);

/* Checks all that memory safety depends on. The model points into the bytes. */
Model model_decode(Runtime *runtime, const uint8 *bytes, int64 size);

/* Decodes a value for one use, without the cache. */
Model model_of_value(Runtime *runtime, Datum value);

/* Checks every value in a model. The subject is what an error calls it. */
void model_check(Runtime *runtime, const Model *model, const Subject *subject);

/* Checks bytes from outside in full: the digest, the structure and every value. */
void model_validate(Runtime *runtime, const uint8 *bytes, int64 size);

/* Equal rules have equal digests, and no model has the same one. */
void text_rules_digest(Runtime *runtime, TextRules text, uint8 *digest);

/* The header of a value, without fetching the rest of it. */
ModelHeader model_header(Datum value);
