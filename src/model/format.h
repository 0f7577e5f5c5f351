/* A model to and from the bytes of its value. docs/model-format.md describes them. */
#pragma once

#include "host/job.h"
#include "model/format_2.h"
#include "model/model.h"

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

/* What has been read of a value so far. All zero is nothing. */
typedef struct StoredModel {
    Model model;
    Sections read;
    Extent extents[N_SECTIONS];
} StoredModel;

/*
 * Fetches and decodes the wanted sections that are not read yet, into the job's memory, and checks
 * all that memory safety depends on. A value in format 1 has no sections, and is read whole.
 */
void model_read(Job *job, Datum value, Sections wanted, StoredModel *stored);

/* Reads a value for one use, without the cache. */
Model model_of_value(Job *job, Datum value, Sections wanted);

/* Checks every value in a model. The subject is what an error calls it. */
void model_check(Runtime *runtime, const Model *model, const Subject *subject);

/* Checks bytes from outside in full: the digest, the structure and every value. */
void model_validate(Job *job, const bytea *value);

/* Equal rules have equal digests, and no model has the same one. */
void text_rules_digest(Runtime *runtime, TextRules text, uint8 *digest);

/* The header of a value, without fetching the rest of it. */
ModelHeader model_header(Datum value);
