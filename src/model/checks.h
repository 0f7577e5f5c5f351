/* Checks of what a codec has read. The arrays may be NULL. */
#pragma once

#include "model/codec.h"
#include "model/model.h"

/* The inverse document frequency of a feature in one of 2⁶³ samples. */
#define LARGEST_IDF 45

void check_strings(const Codec *codec, const char *const *strings, int64 count);
void check_distinct_strings(const Codec *codec, const char *const *strings, int32 count);
void check_range(const Codec *codec, const double *values, int64 count, double low, double high);

/* Checks what the features are multiplied by: their idf, or with the weighting scale their scales.
 */
void check_multipliers(const Codec *codec, const double *idf, int32 count, const Rules *rules);

void check_packed(const Codec *codec, const PackedBasis *basis, bool is_signed);

/* Checks a basis and a family's state, which may be NULL, and that they can score by these rules.
 */
void check_learned(const Codec *codec, const Family *family, const PackedBasis *basis,
                   const void *state, const Rules *rules);

/* These code numbers, and check their range when reading. The last one does not allocate. */
void codec_count(Codec *codec, int64 *count, int64 most);
void codec_counts(Codec *codec, int64 **counts, int32 length, int64 most);
void codec_numbers(Codec *codec, double *numbers, int32 length, double low, double high);
