#include "core/data/factor.h"

#include <math.h>
#include <string.h>

Factor factor_create(Runtime *runtime, int32_t count, int rank, Precision precision)
{
    int stride = padded_rank(rank, precision);

    return (Factor){
        .values = runtime->allocate(runtime, (size_t)count, stride * real_size(precision)),
        .count = count,
        .rank = rank,
        .stride = stride,
        .precision = precision,
    };
}

Factor factor_create_square(Runtime *runtime, int rank, Precision precision)
{
    return factor_create(runtime, padded_rank(rank, precision), rank, precision);
}

void factor_release(Runtime *runtime, Factor *factor)
{
    RELEASE(runtime, factor->values);
    factor->values = NULL;
}

void factors_release(Runtime *runtime, Factors *factors)
{
    factor_release(runtime, &factors->basis);
    factor_release(runtime, &factors->scores);
}

/* All operations on rows share these arguments, and each sets only those that it needs. */
typedef struct RowTask {
    const Factor *target, *source;
    const double *multipliers;
    const int *order;
    Random stream;
    double low, high;
    bool of_squares;
} RowTask;

static void for_each_row(Runtime *runtime, Task task, RowTask self)
{
    runtime->parallel_for(runtime, self.target->count, grain_for(self.target->stride), task, &self);
}

static void assign_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const RowTask *self = argument;
    const Factor target = *self->target, source = *self->source;
    int rank = (int)smaller(target.rank, source.rank);

    if (target.precision == source.precision && target.rank == source.rank &&
        target.stride == source.stride && end <= source.count) {
        memcpy(factor_row(&target, first), factor_row(&source, first),
               real_size(target.precision) * target.stride * (end - first));
        return;
    }
    for (int64_t i = first; i < smaller(end, source.count); i++)
        for (int c = 0; c < rank; c++)
            factor_set(&target, i, c, factor_get(&source, i, c));
}

void factor_assign(Runtime *runtime, const Factor *target, const Factor *source)
{
    for_each_row(runtime, assign_rows, (RowTask){.target = target, .source = source});
}

Factor factor_copy(Runtime *runtime, const Factor *factor)
{
    Factor copy = factor_create(runtime, factor->count, factor->rank, factor->precision);

    factor_assign(runtime, &copy, factor);
    return copy;
}

Factors factors_copy(Runtime *runtime, const Factors *factors)
{
    Factor basis = factor_copy(runtime, &factors->basis);

    return (Factors){basis, factor_copy(runtime, &factors->scores)};
}

void factor_convert(Runtime *runtime, Factor *factor, Precision precision)
{
    if (factor->precision == precision)
        return;

    Factor converted = factor_create(runtime, factor->count, factor->rank, precision);

    factor_assign(runtime, &converted, factor);
    factor_release(runtime, factor);
    *factor = converted;
}

void factors_convert(Runtime *runtime, Factors *factors, Precision precision)
{
    factor_convert(runtime, &factors->basis, precision);
    factor_convert(runtime, &factors->scores, precision);
}

static void randomize_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const RowTask self = *(const RowTask *)argument;
    const Factor target = *self.target;

    for (int64_t i = first; i < end; i++) {
        for (int c = 0; c < target.rank; c++) {
            double draw = random_uniform(self.stream, i * target.rank + c);

            factor_set(&target, i, c, self.low + (self.high - self.low) * draw);
        }
    }
}

void factor_randomize(Runtime *runtime, const Factor *factor, Random stream, double low,
                      double high)
{
    for_each_row(runtime, randomize_rows,
                 (RowTask){.target = factor, .stream = stream, .low = low, .high = high});
}

static void scale_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const RowTask self = *(const RowTask *)argument;
    const Factor target = *self.target;

    for (int64_t i = first; i < end; i++)
        for (int c = 0; c < target.rank; c++)
            factor_set(&target, i, c, factor_get(&target, i, c) * self.multipliers[c]);
}

void factor_scale(Runtime *runtime, const Factor *factor, const double *multipliers)
{
    for_each_row(runtime, scale_rows, (RowTask){.target = factor, .multipliers = multipliers});
}

static void divide_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const RowTask self = *(const RowTask *)argument;
    int rank = self.target->rank;

    for (int64_t i = first; i < end; i++) {
        double *restrict row = factor_row(self.target, i);

        for (int c = 0; c < rank; c++)
            row[c] /= self.multipliers[c];
    }
}

void factor_divide(Runtime *runtime, const Factor *factor, const double *divisors)
{
    for_each_row(runtime, divide_rows, (RowTask){.target = factor, .multipliers = divisors});
}

static void reorder_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const RowTask self = *(const RowTask *)argument;
    const Factor target = *self.target;
    double row[MAX_RANK] = {0};

    for (int64_t i = first; i < end; i++) {
        for (int c = 0; c < target.rank; c++)
            row[c] = self.order[c] < 0 ? 0 : factor_get(&target, i, self.order[c]);
        for (int c = 0; c < target.rank; c++)
            factor_set(&target, i, c, row[c]);
    }
}

void factor_reorder(Runtime *runtime, const Factor *factor, const int *order)
{
    for_each_row(runtime, reorder_rows, (RowTask){.target = factor, .order = order});
}

/* The target has one row of maxima for each worker. */
static void find_largest(void *argument, int64_t first, int64_t end, int worker)
{
    const RowTask *self = argument;
    const Factor source = *self->source;
    double *largest = factor_row(self->target, worker);

    for (int64_t i = first; i < end; i++) {
        for (int c = 0; c < source.rank; c++) {
            double magnitude = fabs(factor_get(&source, i, c));

            largest[c] = magnitude > largest[c] ? magnitude : largest[c];
        }
    }
}

void factor_largest(Runtime *runtime, const Factor *factor, double *largest)
{
    Factor by_worker = factor_create(runtime, runtime->workers, factor->rank, DOUBLE);
    RowTask self = {.target = &by_worker, .source = factor};

    runtime->parallel_for(runtime, factor->count, grain_for(factor->stride), find_largest, &self);
    memset(largest, 0, sizeof(double) * factor->rank);
    for (int worker = 0; worker < runtime->workers; worker++)
        for (int c = 0; c < factor->rank; c++)
            largest[c] = fmax(largest[c], factor_get(&by_worker, worker, c));
    factor_release(runtime, &by_worker);
}

#define ROWS_AHEAD 16

/* The target has one row of sums for each range. */
static void add_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const RowTask self = *(const RowTask *)argument;
    const Factor source = *self.source;
    double *restrict sums = factor_row(self.target, first / grain_for(source.stride));

    for (int64_t i = first; i < end; i++) {
        double weight = self.multipliers ? self.multipliers[i] : 1;

        factor_prefetch(&source, smaller(i + ROWS_AHEAD, end - 1));
        for (int c = 0; weight != 0 && c < source.rank; c++)
            sums[c] +=
                (self.of_squares ? factor_get(&source, i, c) : weight) * factor_get(&source, i, c);
    }
}

static void sum_rows(Runtime *runtime, RowTask self, double *sums)
{
    const Factor *factor = self.source;
    int64_t grain = grain_for(factor->stride);
    Factor parts =
        factor_create(runtime, (int32_t)(divide_up(factor->count, grain)), factor->rank, DOUBLE);

    self.target = &parts;
    runtime->parallel_for(runtime, factor->count, grain, add_rows, &self);
    memset(sums, 0, sizeof(double) * factor->rank);
    for (int32_t part = 0; part < parts.count; part++)
        for (int c = 0; c < factor->rank; c++)
            sums[c] += factor_get(&parts, part, c);
    factor_release(runtime, &parts);
}

void factor_sums(Runtime *runtime, const Factor *factor, const double *weights, double *sums)
{
    sum_rows(runtime, (RowTask){.source = factor, .multipliers = weights}, sums);
}

void component_norms(Runtime *runtime, const Factor *factor, double *norms)
{
    sum_rows(runtime, (RowTask){.source = factor, .of_squares = true}, norms);
    for (int c = 0; c < factor->rank; c++)
        norms[c] = sqrt(norms[c]);
}
