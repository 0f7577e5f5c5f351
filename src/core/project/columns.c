/* Single precision only rules features out. Those that might enter are worked out exactly. */
#include "core/project/columns.h"

#include <math.h>
#include <string.h>

#include "core/kernels/kernels.h"

#define TILE_FEATURES 512
#define GROUP 32 /* features that are ruled out together */

/* Above the rounding of a sum, for each of its terms, where the largest score is 1. */
#define MARGIN 2e-7

BasisColumns basis_columns_create(Runtime *runtime, const PackedBasis *packed)
{
    int rank = packed->rank;
    BasisColumns columns = {
        packed, factor_create(runtime, (int32_t)divide_up(packed->n_rows, TILE_FEATURES) * rank,
                              TILE_FEATURES, SINGLE)};

    for (int32_t i = 0; i < packed->n_rows; i++) {
        double row[MAX_RANK];

        memset(row, 0, sizeof(double) * rank);
        packed_row(packed, i, row);
        for (int c = 0; c < rank; c++)
            factor_set(&columns.tiles, (int64_t)i / TILE_FEATURES * rank + c, i % TILE_FEATURES,
                       row[c]);
        runtime->poll(runtime);
    }
    return columns;
}

typedef struct Ranker {
    const PackedBasis *packed;
    const Factor *tiles;
    double scores[MAX_RANK], largest, margin; /* the scores are for the basis's values */
    Ranking *best;
} Ranker;

/* Returns one feature's entry of W·scores in double precision. */
static double exact_product(const Ranker *self, int32_t feature)
{
    int rank = self->packed->rank;
    const float *column =
        (float *)factor_row(self->tiles, (int64_t)feature / TILE_FEATURES * rank) +
        feature % TILE_FEATURES;
    double row[MAX_RANK], sum = 0;

    for (int c = 0; c < rank; c++)
        row[c] = column[c * TILE_FEATURES];
    if (self->packed->value_bytes == sizeof(double))
        packed_row(self->packed, feature, row);
    for (int c = 0; c < rank; c++)
        sum += row[c] * self->scores[c];
    return sum;
}

/* A feature whose rough product is no more than this cannot enter the ranking. */
static float least_to_enter(const Ranker *self)
{
    const Ranking *best = self->best;

    return best->count < best->capacity
               ? 0
               : (float)fmax(0, best->items[0].value / self->largest - self->margin);
}

void columns_rank(Runtime *runtime, const BasisColumns *columns, const double *scores,
                  bool (*is_wanted)(const void *argument, int32_t feature), const void *argument,
                  Ranking *best)
{
    const PackedBasis *packed = columns->packed;
    Ranker self = {packed, &columns->tiles, .best = best};
    SingleEntry used[MAX_RANK];
    int64_t offsets[2] = {0};
    float products[TILE_FEATURES] __attribute__((aligned(CACHE_LINE)));

    for (int c = 0; c < packed->rank; c++)
        self.largest = fmax(self.largest, fabs(self.scores[c] = scores[c] * packed->scales[c]));
    for (int c = 0; c < packed->rank; c++)
        if (fabs(self.scores[c]) > 1e-20 * self.largest)
            used[offsets[1]++] = (SingleEntry){c, (float)(self.scores[c] / self.largest)};
    self.margin = MARGIN * (double)offsets[1];
    for (int32_t first = 0; offsets[1] > 0 && best->capacity > 0 && first < packed->n_rows;
         first += TILE_FEATURES) {
        float least = least_to_enter(&self);

        runtime->kernels[SINGLE].sparse_product(&(SparseProduct){
            .offsets = offsets,
            .entries = used,
            .rows = 1,
            .right = factor_row(&columns->tiles, (int64_t)first / TILE_FEATURES * packed->rank),
            .out = products,
            .stride = TILE_FEATURES});
        for (int group = 0; group < TILE_FEATURES; group += GROUP) {
            int n_above = 0;

            for (int i = 0; i < GROUP; i++)
                n_above += products[group + i] > least;
            for (int i = group; n_above > 0 && i < group + GROUP; i++) {
                if (products[i] > least && is_wanted(argument, first + i)) {
                    ranking_offer(best, exact_product(&self, first + i), first + i);
                    least = least_to_enter(&self);
                }
            }
        }
        runtime->poll(runtime);
    }
}
