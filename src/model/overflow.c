#include "postgres.h"

#include <float.h>

#include "core/fit/fit.h"
#include "model/overflow.h"

void require_finite_scores(const double *scores, int64 count)
{
    if (!all_in_range(scores, count, -DBL_MAX / 2, DBL_MAX / 2))
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("a score is too large for double precision"),
                errhint("Bring the samples and the basis to a similar scale."));
}

Scores score_finitely(Runtime *runtime, const Scorer *scorer, ProjectionRequest request)
{
    Scores scores = score(runtime, scorer, request);

    require_finite_scores(scores.values.values, (int64)scores.values.count * scores.values.stride);
    return scores;
}
