#include "postgres.h"

#include <math.h>

#include "mb/pg_wchar.h"

#include "model/checks.h"
#include "util/interner.h"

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

void check_distinct_strings(const Codec *codec, const char *const *strings, int32 count)
{
    if (!strings)
        return;
    check_strings(codec, strings, count);

    Interner *seen = interner_of(codec->runtime, strings, count);

    require_intact(codec, interner_count(seen) == count, "It lists a name twice.");
    interner_release(seen);
}

void check_range(const Codec *codec, const double *values, int64 count, double low, double high)
{
    bool within = true;

    for (int64 i = 0; values && i < count; i++)
        within &= values[i] >= low && values[i] <= high;
    require_intact(codec, within, "It holds a number that is out of range.");
}

void check_packed(const Codec *codec, const PackedBasis *basis, int rank, bool is_signed)
{
    for (int c = 0; c < rank; c++) {
        int exponent;

        require_intact(codec, frexp(basis->scales[c], &exponent) == 0.5,
                       "A component's scale is not a power of two.");
    }
    for (int64 i = 0; i < basis->n_values; i++) {
        double value = packed_value(basis, i);

        if (i % TASK_WORK == 0)
            codec->runtime->poll(codec->runtime);
        require_intact(codec, fabs(value) <= 1 && (value > 0 || (is_signed && value < 0)),
                       "A weight is out of range.");
    }
}
