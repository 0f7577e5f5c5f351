#include "harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/blas.h"

/* Kept apart from its block, so that AddressSanitizer sees the block's exact bounds. */
typedef struct Allocation {
    struct Allocation *next;
    void *block;
    size_t bytes;
} Allocation;

static void give_up(const char *reason)
{
    printf("Bail out! %s\n", reason);
    exit(1);
}

static void *allocate(Runtime *runtime, size_t count, size_t size)
{
    TestHost *host = (TestHost *)runtime;
    Allocation *allocation = malloc(sizeof(Allocation));
    void *block = NULL;

    if (!allocation || posix_memalign(&block, CACHE_LINE, count * size) != 0)
        give_up("out of memory");
    *allocation = (Allocation){host->allocations, block, count * size};
    host->allocations = allocation;
    host->used += allocation->bytes;
    host->peak = host->used > host->peak ? host->used : host->peak;
    return memset(block, 0, count * size);
}

static void release(Runtime *runtime, void *block)
{
    TestHost *host = (TestHost *)runtime;

    for (Allocation **link = &host->allocations; *link; link = &(*link)->next) {
        Allocation *allocation = *link;

        if (allocation->block == block) {
            *link = allocation->next;
            host->used -= allocation->bytes;
            free(block);
            free(allocation);
            return;
        }
    }
    if (block)
        give_up("released a block that is not allocated");
}

static bool never(void)
{
    return false;
}

static void poll_host(Runtime *runtime)
{
    TestHost *host = (TestHost *)runtime;

    if (++host->polls == host->cancel_at_poll)
        longjmp(host->unwind, 1);
}

static void parallel_for(Runtime *runtime, int64_t count, int64_t grain, Task task, void *argument)
{
    pool_run(&((TestHost *)runtime)->pool, runtime->workers,
             (PoolWork){count, grain, task, argument});
    poll_host(runtime);
}

static void report(Runtime *runtime, Phase phase, int iteration, double relative_error)
{
}

static void acquire_blas(Runtime *runtime)
{
    if (blas_load())
        give_up("could not load OpenBLAS and LAPACKE");
    blas_hold();
    runtime->blas = &loaded_blas;
}

Runtime *host_begin(TestHost *host, int workers)
{
    *host = (TestHost){.runtime = {allocate, release, parallel_for, poll_host, never, report,
                                   acquire_blas, workers, kernels_fastest()}};
    acquire_blas(&host->runtime);
    return &host->runtime;
}

void host_end(TestHost *host)
{
    pool_stop(&host->pool);
    for (Allocation *allocation = host->allocations, *next; allocation; allocation = next) {
        next = allocation->next;
        free(allocation->block);
        free(allocation);
    }
}

static int n_checks, n_failed;

void check(bool passed, const char *format, ...)
{
    va_list arguments;

    n_failed += !passed;
    printf("%s %d - ", passed ? "ok" : "not ok", ++n_checks);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

int checks_done(void)
{
    printf("1..%d\n", n_checks);
    return n_failed > 0;
}

double draw(double low, double high)
{
    static uint64_t index;

    return low + (high - low) * random_uniform(42, index++);
}

Factor draw_factor(Runtime *runtime, int32_t count, int rank, double low, double zeros)
{
    Factor factor = factor_create(runtime, count, rank, DOUBLE);

    for (int32_t i = 0; i < count; i++)
        for (int c = 0; c < rank; c++)
            factor_set(&factor, i, c, draw(0, 1) <= zeros ? 0 : draw(low, 1));
    return factor;
}

static double product_entry(const Factor *basis, const Factor *scores, int32_t i, int32_t j)
{
    double sum = 0;

    for (int c = 0; c < basis->rank; c++)
        sum += factor_get(basis, i, c) * factor_get(scores, j, c);
    return sum;
}

Matrix matrix_of_product(Runtime *runtime, const Factors *factors, bool dense, double noise)
{
    int32_t m = factors->basis.count, n = factors->scores.count;
    Matrix matrix = {m, n, dense, ALLOCATE(runtime, Sample, n)};
    double *values = ALLOCATE(runtime, double, (int64_t)m *n);
    Entry *entries = ALLOCATE(runtime, Entry, (int64_t)m * n);

    for (int32_t j = 0; j < n; j++, values += m, entries += m) {
        int32_t count = 0;

        for (int32_t i = 0; i < m; i++) {
            values[i] = product_entry(&factors->basis, &factors->scores, i, j);
            if (values[i] != 0) {
                values[i] += noise * random_uniform(j, i);
                entries[count++] = (Entry){i, values[i]};
            }
        }
        matrix.samples[j] = dense ? (Sample){.values = values, .count = m}
                                  : (Sample){.entries = entries, .count = count};
    }
    return matrix;
}

double naive_error(const Matrix *matrix, const Factor *basis, const Factor *scores)
{
    double sum = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];

        for (int32_t i = 0, next = 0; i < matrix->n_features; i++) {
            bool stored = next < sample->count && sample_feature(sample, next) == i;

            sum += pow((stored ? sample_value(sample, next++) : 0) -
                           product_entry(basis, scores, i, j),
                       2);
        }
    }
    return sqrt(sum);
}

bool factors_identical(const Factor *a, const Factor *b)
{
    return a->count == b->count && a->rank == b->rank && a->precision == b->precision &&
           memcmp(a->values, b->values, real_size(a->precision) * a->count * a->stride) == 0;
}

double component_cosine(const Factor *a, int c, const Factor *b, int d)
{
    double ab = 0, aa = 0, bb = 0;

    for (int32_t i = 0; i < a->count; i++) {
        ab += factor_get(a, i, c) * factor_get(b, i, d);
        aa += pow(factor_get(a, i, c), 2);
        bb += pow(factor_get(b, i, d), 2);
    }
    return aa > 0 && bb > 0 ? ab / sqrt(aa * bb) : 0;
}

double worst_match(const Factor *a, const Factor *b)
{
    double worst = 1;

    for (int c = 0; c < a->rank; c++) {
        double best = 0;

        for (int d = 0; d < b->rank; d++)
            best = fmax(best, component_cosine(a, c, b, d));
        worst = fmin(worst, best);
    }
    return worst;
}
