#include "core/linalg/operand.h"

#include "core/kernels/kernels.h"

typedef struct Copying {
    const Matrix *matrix;
    const Operand *operand;
    int64_t grain;
    double *squares; /* by task */
} Copying;

static inline void set_entry(const Operand *operand, Side side, int64_t e, int32_t index,
                             double value)
{
    lines_set_entry(operand->lines[side], operand->precision, e, (Entry){index, value});
}

static void copy_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Copying *self = argument;
    const Operand operand = *self->operand;
    double squares = 0;

    for (int64_t j = first; j < end; j++) {
        const Sample sample = self->matrix->samples[j];
        double norm = sample_norm(&sample) / operand.unit;

        squares += norm * norm;
        if (self->matrix->dense) {
            for (int32_t i = 0; i < sample.count; i++)
                factor_set(&operand.dense, j, i, sample.values[i] / operand.unit);
        } else {
            for (int64_t i = 0, start = operand.lines[SAMPLES].offsets[j]; i < sample.count; i++)
                set_entry(&operand, SAMPLES, start + i, sample.entries[i].index,
                          sample.entries[i].value / operand.unit);
        }
    }
    self->squares[first / self->grain] = squares;
}

/* Fills in the side of the samples, and adds up the squared norm on the way. */
static void copy_by_sample(Runtime *runtime, const Matrix *matrix, Operand *operand)
{
    Copying self = {.matrix = matrix, .operand = operand, .grain = matrix_grain(matrix, 2)};
    int64_t n_tasks = divide_up(matrix->n_samples, self.grain);

    self.squares = ALLOCATE(runtime, double, n_tasks);
    runtime->parallel_for(runtime, matrix->n_samples, self.grain, copy_samples, &self);
    for (int64_t task = 0; task < n_tasks; task++)
        operand->squared_norm += self.squares[task];
    RELEASE(runtime, self.squares);
}

/* Each worker takes one run of samples, and has its own place in every feature's line. */
typedef struct Transposing {
    const Runtime *runtime;
    const Matrix *matrix;
    const Operand *operand;
    int64_t grain;
    int64_t *places; /* by run, then by feature */
} Transposing;

static void count_by_feature(void *argument, int64_t first, int64_t end, int worker)
{
    const Transposing *self = argument;
    int64_t *counts = self->places + first / self->grain * self->matrix->n_features;

    for (int64_t j = first; j < end && !self->runtime->cancelled(); j++) {
        const Sample sample = self->matrix->samples[j];

        for (int32_t i = 0; i < sample.count; i++) {
            sample_prefetch(&sample, i);
            counts[sample.entries[i].index]++;
        }
    }
}

static void place_by_feature(void *argument, int64_t first, int64_t end, int worker)
{
    const Transposing *self = argument;
    const Operand operand = *self->operand;
    int64_t *places = self->places + first / self->grain * self->matrix->n_features;

    for (int64_t j = first; j < end && !self->runtime->cancelled(); j++) {
        const Sample sample = self->matrix->samples[j];

        for (int32_t i = 0; i < sample.count; i++) {
            int64_t place = places[sample.entries[i].index]++;

            sample_prefetch(&sample, i);
            /* Each feature's line is a stream of its own, and too many are written for the
             * processor to follow. */
            __builtin_prefetch((char *)operand.lines[FEATURES].entries +
                                   place * entry_size(operand.precision) + CACHE_LINE,
                               1, 2);
            set_entry(&operand, FEATURES, place, (int32_t)j,
                      sample.entries[i].value / operand.unit);
        }
    }
}

/* Transposes by a counting sort, so each feature gets its samples in ascending order. */
static void copy_by_feature(Runtime *runtime, const Matrix *matrix, const Operand *operand)
{
    int64_t n_features = matrix->n_features, runs = runtime->workers, next = 0;
    Transposing self = {
        .runtime = runtime,
        .matrix = matrix,
        .operand = operand,
        .grain = divide_up(matrix->n_samples, runs),
        .places = ALLOCATE(runtime, int64_t, runs * n_features),
    };

    runtime->parallel_for(runtime, matrix->n_samples, self.grain, count_by_feature, &self);
    for (int64_t i = 0; i < n_features; i++) {
        for (int64_t run = 0; run < runs; run++) {
            int64_t count = self.places[run * n_features + i];

            self.places[run * n_features + i] = next;
            next += count;
        }
        operand->lines[FEATURES].offsets[i + 1] = next;
    }
    runtime->parallel_for(runtime, matrix->n_samples, self.grain, place_by_feature, &self);
    RELEASE(runtime, self.places);
}

Operand operand_create(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                       Precision precision)
{
    Operand operand = {
        .precision = precision,
        .count = {[FEATURES] = matrix->n_features, [SAMPLES] = matrix->n_samples},
        .unit = summary->largest,
        .mean = summary->sum / summary->largest / matrix->n_features / matrix->n_samples,
    };

    if (matrix->dense) {
        operand.n_stored = (int64_t)matrix->n_samples * matrix->n_features;
        operand.dense = factor_create(runtime, matrix->n_samples, matrix->n_features, precision);
    } else {
        operand.n_stored = matrix_stored(matrix);
        for (Side side = FEATURES; side <= SAMPLES; side++) {
            operand.lines[side].offsets = ALLOCATE(runtime, int64_t, operand.count[side] + 1);
            operand.lines[side].entries =
                runtime->allocate(runtime, (size_t)operand.n_stored, entry_size(precision));
        }
        for (int32_t j = 0; j < matrix->n_samples; j++)
            operand.lines[SAMPLES].offsets[j + 1] =
                operand.lines[SAMPLES].offsets[j] + matrix->samples[j].count;
        copy_by_feature(runtime, matrix, &operand);
    }
    copy_by_sample(runtime, matrix, &operand);
    return operand;
}

void operand_release(Runtime *runtime, Operand *operand)
{
    for (Side side = FEATURES; side <= SAMPLES; side++) {
        RELEASE(runtime, operand->lines[side].offsets);
        RELEASE(runtime, operand->lines[side].entries);
        factor_release(runtime, &operand->thin[side]);
    }
    factor_release(runtime, &operand->dense);
    *operand = (Operand){0};
}

/* The most bytes in a row of the other factor, and in as much of it as stays in cache. */
#define THIN_ROW_BYTES 512
#define SLICE_BYTES (128 << 10)

/*
 * Stands in for BLAS, which would mostly copy. It reads A in place, a slice of the depth at a time.
 */
static void multiply_thin(const Kernels *kernels, const BlasProduct *whole)
{
    int64_t size = (int64_t)real_size(whole->precision),
            slice = SLICE_BYTES / (whole->columns * size);
    int64_t row_step = whole->transposed ? 1 : whole->left_stride,
            step = whole->transposed ? whole->left_stride : 1;
    const void *left[MAX_BLOCK_ITEMS];

    for (int64_t done = 0; done < whole->depth; done += slice) {
        for (int r = 0; r < whole->rows; r++)
            left[r] = (const char *)whole->left + (r * row_step + done * step) * size;
        kernels->dense_product(&(DenseProduct){
            .left = left,
            .rows = whole->rows,
            .depth = smaller(slice, whole->depth - done),
            .right = (const char *)whole->right + done * whole->right_stride * size,
            .out = whole->out,
            .width = whole->columns,
            .stride = whole->out_stride,
            .gap = step - 1,
            .adds = done > 0,
        });
    }
}

void multiply_dense(const Runtime *runtime, const BlasProduct *product)
{
    const Kernels *kernels = &runtime->kernels[product->precision];

    if (kernels->outruns_blas && product->rows <= MAX_BLOCK_ITEMS &&
        product->columns * real_size(product->precision) <= THIN_ROW_BYTES)
        multiply_thin(kernels, product);
    else
        runtime->blas->multiply(product);
}

void operand_multiply(const Runtime *runtime, const Operand *operand, Side side, int32_t first,
                      int rows, const Factor *other, void *out)
{
    const Factor *dense = operand->dense.values ? &operand->dense : &operand->thin[side];
    bool transposed = operand->dense.values && side == FEATURES;

    if (operand_is_sparse(operand)) {
        runtime->kernels[operand->precision].sparse_product(&(SparseProduct){
            .offsets = operand->lines[side].offsets + first,
            .entries = operand->lines[side].entries,
            .rows = rows,
            .right = other->values,
            .out = out,
            .stride = padded_rank(other->rank, other->precision),
            .is_narrow = other->is_narrow,
        });
        return;
    }

    BlasProduct product = {
        .precision = operand->precision,
        .transposed = transposed,
        .rows = rows,
        .columns = other->stride,
        .depth = other->count,
        .left = transposed ? (char *)dense->values + first * real_size(dense->precision)
                           : factor_row(dense, first),
        .right = other->values,
        .out = out,
        .left_stride = dense->stride,
        .right_stride = other->stride,
        .out_stride = other->stride,
    };

    multiply_dense(runtime, &product);
}
