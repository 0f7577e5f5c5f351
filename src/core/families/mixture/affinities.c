#include "core/families/mixture/affinities.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/families/mixture/embeddings.h"
#include "core/fit/fit.h"
#include "core/linalg/blocks.h"
#include "core/linalg/gram.h"

/* A component's odds grow with its size to this power, so that a large theme keeps its members. */
#define SIZE_POWER 1.5

/* Each is whole once two samples' components lack this part of a chance affinity, on average. */
#define SHORTAGE_FOR_PRIOR 0.2
#define SHORTAGE_FOR_SMOOTHING 0.07
#define LEAST_SMOOTHING 0.1

/* In few dimensions, chance alone sets parts far apart, so their products must count for less. */
#define SHARPNESS 12
#define SHARPNESS_PER_DIMENSION 0.25

static void add_totals(Runtime *runtime, Affinities *self)
{
    factor_sums(runtime, &self->values, NULL, self->totals);
    self->total = DBL_MIN;
    for (int c = 0; c < self->values.rank; c++)
        self->total += self->totals[c];
}

/* The components' sums of their members, with a row for each feature. */
typedef struct Totalling {
    Factor sums;
    double *weights; /* by feature */
    double power;
} Totalling;

static void scale_row(const Factor *factor, int32_t item, double multiplier)
{
    float *row = factor_row(factor, item);

    for (int c = 0; c < factor->rank; c++)
        row[c] *= (float)multiplier;
}

static double keep_sums(void *argument, const ItemBlock *block)
{
    const Totalling *self = argument;

    memcpy(factor_row(&self->sums, block->first), block->products,
           sizeof(float) * block->count * self->sums.stride);
    for (int32_t i = block->first; i < block->first + block->count; i++) {
        const float *row = factor_row(&self->sums, i);
        double total = 0;

        for (int c = 0; c < self->sums.rank; c++)
            total += row[c];
        self->weights[i] = total > FLT_MIN ? pow(total, -self->power / 2) : 0;
        scale_row(&self->sums, i, self->weights[i]);
    }
    return 0;
}

static double weighted_norm(const Sample *sample, const double *weights, double unit)
{
    double squares = 0;

    for (int32_t i = 0; i < sample->count; i++)
        squares += pow(sample_value(sample, i) / unit * weights[sample_feature(sample, i)], 2);
    return sqrt(squares);
}

Affinities affinities_of_members(Runtime *runtime, const Matrix *matrix,
                                 const MatrixSummary *summary, const Factor *members, double power)
{
    int rank = members->rank;
    Operand operand = operand_create(runtime, matrix, summary, SINGLE);
    Blocks *blocks = blocks_create(runtime, &operand, rank);
    Factor weighted = factor_create(runtime, members->count, rank, SINGLE);
    Affinities found = {factor_create_square(runtime, rank, DOUBLE)};
    Totalling self = {factor_create(runtime, matrix->n_features, rank, SINGLE),
                      ALLOCATE(runtime, double, matrix->n_features), power};
    double total = matrix_total_weight(matrix), least = matrix_least_weight(matrix);

    factor_assign(runtime, &weighted, members);
    for (int32_t j = 0; matrix->weights && j < members->count; j++)
        scale_row(&weighted, j, matrix->weights[j] / total * members->count);
    factor_sums(runtime, &weighted, NULL, found.sizes);
    (void)blocks_run(
        blocks, &(BlockUpdate){FEATURES, &weighted, keep_sums, &self, &self.sums, &found.values});
    /* The lightest sample counts as one, and any other as so many copies. */
    for (int32_t j = 0; j < members->count; j++) {
        scale_row(&weighted, j,
                  weighted_norm(&matrix->samples[j], self.weights, operand.unit) *
                      sqrt(least / fmax(least, sample_weight(matrix, j))));
        runtime->poll(runtime);
    }

    Factor own = gram_of(runtime, &weighted);

    for (int a = 0; a < rank; a++)
        for (int b = 0; b < rank; b++)
            factor_set(&found.values, a, b,
                       fmax(0, factor_get(&found.values, a, b) - factor_get(&own, a, b)));
    factor_release(runtime, &own);
    factor_release(runtime, &self.sums);
    RELEASE(runtime, self.weights);
    factor_release(runtime, &weighted);
    blocks_release(blocks);
    operand_release(runtime, &operand);
    add_totals(runtime, &found);
    return found;
}

/* For any two components, their pairs of members times a power of the mean product of those. */
static Affinities affinities_of_embeddings(Runtime *runtime, const Matrix *matrix,
                                           const Factor *members)
{
    Embeddings *embeddings = embeddings_create(runtime, matrix, members->rank);
    Factor weighted = factor_create(runtime, members->count, members->rank, SINGLE);
    Factor sums = factor_create(runtime, matrix->n_tail, members->rank, SINGLE);
    double sharpness = fmin(SHARPNESS, SHARPNESS_PER_DIMENSION * matrix->n_tail);
    Affinities found = {0};

    factor_assign(runtime, &weighted, members);
    factor_sums(runtime, &weighted, NULL, found.sizes);
    blocks_multiply(embeddings->blocks, FEATURES, &weighted, &sums);
    embeddings_release(runtime, embeddings);
    found.values = gram_of(runtime, &weighted);
    for (int32_t j = 0; j < members->count; j++) {
        scale_row(&weighted, j, tail_norm(&matrix->samples[j]));
        runtime->poll(runtime);
    }

    Factor products = gram_of(runtime, &sums), own = gram_of(runtime, &weighted);

    for (int a = 0; a < members->rank; a++) {
        for (int b = 0; b < members->rank; b++) {
            double pairs =
                fmax(0, found.sizes[a] * found.sizes[b] - factor_get(&found.values, a, b));
            double mean = (factor_get(&products, a, b) - factor_get(&own, a, b)) / fmax(1, pairs);

            factor_set(&found.values, a, b, pairs * exp(sharpness * fmin(1, mean)));
        }
    }
    add_totals(runtime, &found);
    factor_release(runtime, &own);
    factor_release(runtime, &products);
    factor_release(runtime, &sums);
    factor_release(runtime, &weighted);
    return found;
}

void add_embeddings(Runtime *runtime, Affinities *self, const Matrix *matrix, const Factor *members)
{
    Affinities added = affinities_of_embeddings(runtime, matrix, members);
    double of_words = 0, of_embeddings = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        of_words += matrix->samples[j].count > 0;
        of_embeddings += pow(tail_norm(&matrix->samples[j]), 2);
        runtime->poll(runtime);
    }
    for (int a = 0; a < members->rank; a++)
        for (int b = 0; b < members->rank; b++)
            factor_set(&self->values, a, b,
                       factor_get(&self->values, a, b) / self->total * of_words +
                           factor_get(&added.values, a, b) / added.total * of_embeddings);
    add_totals(runtime, self);
    factor_release(runtime, &added.values);
}

Affinities affinities_of_sums(Runtime *runtime, const Factor *sums, const double *sizes)
{
    Affinities self = {gram_of(runtime, sums)};

    memcpy(self.sizes, sizes, sizeof(double) * sums->rank);
    add_totals(runtime, &self);
    return self;
}

double lift_between(const Affinities *self, int a, int b)
{
    double chance = self->totals[a] * (self->totals[b] / self->total);

    return chance > 0 ? factor_get(&self->values, a, b) / chance : 0;
}

Mixture suited_to_clarity(Mixture like, const Affinities *self, const Fitting *fitting)
{
    const Steering *steering = &fitting->settings.steering;
    double parts[MAX_RANK], shortage = 0;

    shares_of(self->sizes, self->values.rank, parts);
    for (int a = 0; a < self->values.rank; a++)
        for (int b = 0; b < self->values.rank; b++)
            shortage += parts[a] * parts[b] * fmax(0, 1 - lift_between(self, a, b));
    /* Seed words already say which themes there are, so they need no prior to keep one whole. */
    like.size_power = SIZE_POWER * fmin(1, shortage / SHORTAGE_FOR_PRIOR) *
                      (1 - (double)(steering->count - steering->n_fixed) / self->values.rank);
    /* Dense samples all overlap, and their smoothing allows for that already. */
    if (!fitting->matrix->dense && self->values.rank > 1)
        like.smoothing *= fmax(LEAST_SMOOTHING, fmin(1, shortage / SHORTAGE_FOR_SMOOTHING));
    return like;
}
