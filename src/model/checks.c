#include "postgres.h"

#include <math.h>

#include "mb/pg_wchar.h"

#include "core/fit/fit.h"
#include "model/checks.h"
#include "util/name_index.h"

void check_strings(const Codec *codec, const char *const *strings, int64 count)
{
    for (int64 i = 0; strings && i < count; i++) {
        codec->runtime->poll(codec->runtime);
        require_intact(codec,
                       !strings[i] ||
                           pg_verify_mbstr(PG_UTF8, strings[i], (int)strlen(strings[i]), true),
                       "It holds text that is not UTF-8.");
    }
}

/* Names serve as keys, so a list that has one twice is damaged. */
void check_distinct_strings(const Codec *codec, const char *const *strings, int32 count)
{
    if (!strings)
        return;
    check_strings(codec, strings, count);

    NameIndex index = name_index_create(codec->runtime, strings, count);

    require_intact(codec, index.n_distinct == count, "It lists a name twice.");
    RELEASE(codec->runtime, index.slots);
}

void check_range(const Codec *codec, const double *values, int64 count, double low, double high)
{
    require_intact(codec, !values || all_in_range(values, count, low, high),
                   "It holds a number that is out of range.");
}

void check_multipliers(const Codec *codec, const double *idf, int32 count, const Rules *rules)
{
    bool is_idf = has_idf(&rules->input);

    check_range(codec, idf, count, is_idf ? 1 : 1 / MAX_MAGNITUDE,
                is_idf ? LARGEST_IDF : MAX_MAGNITUDE);
}

/* Checks that every weight is within its component's scale, and has a sign that is allowed. */
void check_packed(const Codec *codec, const PackedBasis *basis, bool is_signed)
{

    for (int c = 0; c < basis->rank; c++) {
        int exponent;

        require_intact(codec, frexp(basis->scales[c], &exponent) == 0.5,
                       "A component's scale is not a power of two.");
    }
    for (int64 first = 0; first < basis->n_values; first += TASK_WORK) {
        const PackedBasis own = *basis;
        double lowest = is_signed ? -1 : 0;
        bool within = true;

        for (int64 i = first; i < Min(own.n_values, first + TASK_WORK); i++)
            within &= (packed_value(&own, i) <= 1) & (packed_value(&own, i) >= lowest) &
                      (packed_value(&own, i) != 0);
        require_intact(codec, within, "A weight is out of range.");
        codec->runtime->poll(codec->runtime);
    }
}

void check_learned(const Codec *codec, const Family *family, const PackedBasis *basis,
                   const void *state, const Rules *rules)
{
    require_suited(codec, !family->needs_non_negative || rules->negatives != NEGATIVES_ALLOW);
    require_suited(codec, !family->has_probabilities || (rules->missing == MISSING_ERROR &&
                                                         is_least_squares(&rules->objective)));
    require_suited(codec, !state || !family->count_tail ||
                              family->count_tail(state) == tail_width(&rules->input, N_KINDS));
    require_intact(codec, !state || family->is_in_range(state, basis->rank),
                   "It holds a number that is out of range.");
    check_packed(codec, basis,
                 (!family->needs_non_negative || is_mixed(&rules->input)) &&
                     rules->objective.loss != LOSS_KL);
}

void codec_count(Codec *codec, int64 *count, int64 most)
{
    codec_int64(codec, count);
    require_intact(codec, *count >= 0 && *count <= most, "A count is out of range.");
}

void codec_counts(Codec *codec, int64 **counts, int32 length, int64 most)
{
    codec_int64s(codec, counts, length);
    for (int32 i = 0; codec->mode == CODEC_READ && i < length; i++)
        require_intact(codec, (*counts)[i] >= 0 && (*counts)[i] <= most,
                       "A count is out of range.");
}

void codec_numbers(Codec *codec, double *numbers, int32 length, double low, double high)
{
    for (int32 i = 0; i < length; i++)
        codec_double(codec, &numbers[i]);
    if (codec->mode == CODEC_READ)
        check_range(codec, numbers, length, low, high);
    codec->runtime->poll(codec->runtime);
}
