/* The matrix A as the user gave it, weighted: one Sample per column, in double precision. */
#pragma once

#include "core/runtime.h"

/* Any number of values below this, or of their products with a weight, add up without overflow. */
#define MAX_MAGNITUDE 1e290

#define MAX_SAMPLE_WEIGHT 1e9

#define NO_LABEL (-1)

/* To hold entries out, the features and the samples are each dealt into this many groups. */
#define N_GROUPS 10

typedef enum Side { FEATURES, SAMPLES } Side;

/* Entries are packed, because they are most of a sparse fit's memory. */
typedef struct __attribute__((packed, aligned(4))) Entry {
    int32_t index;
    double value;
} Entry;

typedef struct SingleEntry {
    int32_t index;
    float value;
} SingleEntry;

/* Values for the last features of a sparse sample, which all samples have: numbers and an
 * embedding. */
typedef struct Tail {
    int32_t count;
    float values[];
} Tail;

static inline size_t tail_size(int32_t count)
{
    return sizeof(Tail) + sizeof(float) * (size_t)count;
}

/*
 * A sparse sample has entries, by ascending feature and none of them zero, unless only_listed.
 * A dense one has a value for every feature. Either may be empty, with a count of 0.
 */
typedef struct Sample {
    Entry *entries;
    double *values;
    int32_t count;
    /* How many of its words or keys the model lacks. Weighting turns that into their part of all.
     */
    float unknown;
    Tail *tail; /* may be NULL */
} Sample;

typedef struct Matrix {
    int32_t n_features, n_samples;
    bool dense;
    Sample *samples;
    const double *weights; /* optional: how many times each sample counts */

    /* Entries can be marked as unknown in three ways. In the samples, an unknown entry is zero. */
    bool only_listed;         /* all that sparse samples leave out */
    Sample *gaps;             /* by sample: their features, in entries of value 0 */
    const uint8_t *groups[2]; /* by Side: where the feature and the sample are in one group */

    int32_t n_tail; /* how many of the features are those of tails, once these are weighted */
} Matrix;

typedef struct MatrixSummary {
    int64_t n_nonzeros, n_empty_samples;
    double largest; /* magnitude */
    double sum;     /* of the magnitudes; this and the norm count the samples' weights */
    double norm;
} MatrixSummary;

static inline bool matrix_is_complete(const Matrix *matrix)
{
    return !matrix->only_listed && !matrix->gaps && !matrix->groups[SAMPLES];
}

static inline double sample_weight(const Matrix *matrix, int64_t sample)
{
    return matrix->weights ? matrix->weights[sample] : 1;
}

static inline int32_t sample_feature(const Sample *sample, int32_t i)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): with neither, the count is 0 */
    return sample->values ? i : sample->entries[i].index;
}

static inline double sample_value(const Sample *sample, int32_t i)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): with neither, the count is 0 */
    return sample->values ? sample->values[i] : sample->entries[i].value;
}

/* For a loop through all samples, which mostly lie one after the other. */
static inline void sample_prefetch(const Sample *sample, int32_t i)
{
    prefetch_stream(sample->values ? (const void *)(sample->values + i) : sample->entries + i);
}

/* These two cover the tail too. Loops that use only the count leave it out. */
static inline int32_t sample_length(const Sample *sample)
{
    return sample->count + (sample->tail ? sample->tail->count : 0);
}

static inline Entry sample_entry(const Sample *sample, int32_t i, int32_t n_features)
{
    if (i < sample->count)
        return (Entry){sample_feature(sample, i), sample_value(sample, i)};
    return (Entry){n_features - (sample_length(sample) - i),
                   sample->tail->values[i - sample->count]};
}

static inline void sample_set_value(Sample *sample, int32_t i, double value)
{
    if (sample->values)
        sample->values[i] = value;
    else
        sample->entries[i].value = value;
}

/* Returns the L2 norm, which is right even where the squares would overflow or vanish. */
double sample_norm(const Sample *sample);
bool sample_is_filled(const Sample *sample); /* whether that is above 0 */
double tail_norm(const Sample *sample);
double vector_norm(const double *values, int32_t count);

/* Replaces each sparse index by numbers[index], if given, and drops those that end up negative. */
void sample_renumber(Sample *sample, const int32_t *numbers);
void matrix_renumber(Runtime *runtime, Matrix *matrix, const int32_t *numbers);

/* Counts the values that the samples hold, with zeros but without tails. */
int64_t matrix_stored(const Matrix *matrix);
double matrix_total_weight(const Matrix *matrix);

/* The lowest weight above 0, or infinity if there is none. */
double matrix_least_weight(const Matrix *matrix);

/* How many samples make one task, if each stored value costs value_work. */
int64_t matrix_grain(const Matrix *matrix, int64_t value_work);

MatrixSummary matrix_summarize(Runtime *runtime, const Matrix *matrix);

/* Copies a sparse sample into a block of its own. */
Sample sample_copy(Runtime *runtime, Sample sample);

/* Copies the samples, and shares their tails and the rest. Dense samples can be copied as sparse
 * ones. */
Matrix matrix_copy(Runtime *runtime, const Matrix *matrix, bool dense);
void matrix_copy_release(Runtime *runtime, Matrix *copy);

/* Gives the samples tails of their own, which last as long as the runtime. */
void matrix_copy_tails(Runtime *runtime, const Matrix *matrix);
