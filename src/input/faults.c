#include "postgres.h"

#include <math.h>

#include "utils/float.h"

#include "core/data/matrix.h"
#include "input/faults.h"
#include "util/utf8.h"

const char *describe_sample(Origin origin)
{
    if (origin.ids && origin.number != NOT_FOUND)
        return psprintf("sample \"%s\"", keys_describe(origin.ids, origin.number));
    return origin.id ? psprintf("sample \"%s\"", from_utf8(origin.id)) : "the sample";
}

const char *at_position(int32 index)
{
    return psprintf("at position %d", index + 1);
}

const char *for_feature(const char *utf8_name)
{
    return psprintf("for feature \"%s\"", from_utf8(utf8_name));
}

void refuse_value(Origin origin, const char *place, double value)
{
    const char *sample = describe_sample(origin), *spelled = float8out_internal(value);

    if (is_unknown(value))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("%s has a NULL value %s", sample, place),
                errhint("Replace it with a number by coalesce(). If it is unknown, fit by hals or "
                        "anls with the option \"missing\": \"ignore\"."));
    if (!isfinite(value))
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("%s has the value %s %s", sample, spelled, place),
                errhint("Values must be finite. Note that 'NaN'::float8 >= 0 is true in SQL."));
    if (fabs(value) > MAX_MAGNITUDE)
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("%s has the value %s %s, which is beyond %g", sample, spelled, place,
                       MAX_MAGNITUDE),
                errhint("Divide all values by one number; the basis stays the same."));
    if (value < 0)
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("%s has the negative value %s %s", sample, spelled, place),
                errhint("Set the option \"negatives\" to \"clip\", or to \"allow\" if the "
                        "method, loss and weighting take negative values. For the topics of an "
                        "embedding, use the method mixture."));
    ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
            errmsg("%s has the value %s %s, but weighting \"log_tfidf\" needs 0 or at least 1",
                   sample, spelled, place),
            errhint("Use the weighting \"tfidf\" for values that are not counts."));
}

void refuse_weight(Origin origin, double earlier, double weight)
{
    const char *sample = describe_sample(origin), *spelled = float8out_internal(weight);

    if (is_unknown(weight))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("%s has a NULL sample_weight", sample),
                errhint("Replace it with a number by coalesce()."));
    if (weight >= 0 && weight <= MAX_SAMPLE_WEIGHT)
        ereport(
            ERROR, errcode(ERRCODE_DATA_EXCEPTION),
            errmsg("%s has two weights, %s and %s", sample, float8out_internal(earlier), spelled),
            errhint("Give all rows of a sample the same sample_weight."));
    ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
            errmsg("%s has the %ssample_weight %s", sample, weight < 0 ? "negative " : "", spelled),
            errhint("A weight says how many times a sample counts, from 0 to %.0f.",
                    MAX_SAMPLE_WEIGHT));
}
