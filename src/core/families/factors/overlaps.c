/* The state of a factorization, which follows its components through renumbering and edits. */
#include "core/families/factors/factors.h"

#include <float.h>

Overlaps *overlaps_create(Runtime *runtime, int rank, double norm)
{
    Overlaps *overlaps = ALLOCATE(runtime, Overlaps, 1);

    *overlaps = (Overlaps){ALLOCATE(runtime, double, rank *rank), norm};
    return overlaps;
}

void overlaps_set(const Overlaps *overlaps, const Factor *gram, double divisor)
{
    for (int c = 0; c < gram->rank; c++) {
        for (int d = 0; d < gram->rank; d++) {
            double overlap = factor_get(gram, c, d) / divisor;

            overlaps->values[c * gram->rank + d] = overlap <= MAX_MAGNITUDE ? overlap : 0;
        }
    }
}

void overlaps_reorder(void *state, const int *order, int rank)
{
    double *values = ((Overlaps *)state)->values;

    /* The matrix is symmetric, so its rows are reordered by way of its columns. */
    for (int round = 0; round < 2; round++) {
        for (int64_t c = 0; c < rank; c++)
            reorder_values(values + c * rank, order, rank, 0);
        for (int c = 0; c < rank; c++) {
            for (int d = 0; d < c; d++) {
                double value = values[c * rank + d];

                values[c * rank + d] = values[d * rank + c];
                values[d * rank + c] = value;
            }
        }
    }
}

void overlaps_pass_on(Runtime *runtime, const void *old_state, const Factor *heirs, Learned *edited)
{
    const Overlaps *overlaps = old_state;
    int old_rank = heirs->count, rank = edited->basis.values.rank;

    if (!overlaps)
        return;

    Factor old = {overlaps->values, old_rank, old_rank, old_rank, DOUBLE};
    Factor half = pass_on_scores(runtime, &old, heirs, rank);
    Factor turned = factor_create(runtime, rank, old_rank, DOUBLE);

    for (int c = 0; c < old_rank; c++)
        for (int d = 0; d < rank; d++)
            factor_set(&turned, d, c, factor_get(&half, c, d));

    Factor passed = pass_on_scores(runtime, &turned, heirs, rank);

    /* The parts of a split component have different members, so they do not overlap. */
    for (int c = 0; rank > old_rank && c < old_rank; c++) {
        for (int d = 0; d < rank; d++)
            for (int e = 0; factor_get(heirs, c, d) > 0 && e < rank; e++)
                if (factor_get(heirs, c, e) > 0)
                    factor_set(&passed, d, e,
                               d == e ? factor_get(&old, c, c) * factor_get(heirs, c, d) : 0);
        runtime->poll(runtime);
    }
    edited->state = overlaps_create(runtime, rank, overlaps->norm);
    overlaps_set(edited->state, &passed, 1);
}

bool overlaps_are_in_range(const void *state, int rank)
{
    const Overlaps *overlaps = state;

    return all_in_range(overlaps->values, (int64_t)rank * rank, 0, MAX_MAGNITUDE) &&
           all_in_range(&overlaps->norm, 1, 0, DBL_MAX);
}
