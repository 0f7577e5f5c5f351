/* Compares the components of two bases. The declarations are in matching.h. */
#include "core/linalg/matching.h"

#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"
#include "core/linalg/operand.h"

/* AᵀB is summed in a fixed number of parts, and by calls of BLAS short enough to cancel between. */
#define PARTS 4
#define CALL_ROWS 1024

typedef struct Crossing {
    const Runtime *runtime;
    const Factor *a, *b;
    int64_t grain;
    Factor products, sums; /* a's rank of rows for each part */
} Crossing;

static void cross_part(void *argument, int64_t first, int64_t end, int worker)
{
    const Crossing *self = argument;
    const Factor products = self->products, sums = self->sums;
    int64_t top = first / self->grain * self->a->rank;
    unsigned mode = denormals_flush();

    for (; first < end && !self->runtime->cancelled(); first += CALL_ROWS) {
        multiply_dense(self->runtime, &(BlasProduct){
                                          .precision = products.precision,
                                          .transposed = true,
                                          .rows = self->a->rank,
                                          .columns = products.stride,
                                          .depth = (int)smaller(CALL_ROWS, end - first),
                                          .left = factor_row(self->a, first),
                                          .right = factor_row(self->b, first),
                                          .out = factor_row(&products, top),
                                          .left_stride = self->a->stride,
                                          .right_stride = products.stride,
                                          .out_stride = products.stride,
                                      });
        for (int64_t row = top; row < top + self->a->rank; row++)
            for (int d = 0; d < sums.rank; d++)
                factor_set(&sums, row, d,
                           factor_get(&sums, row, d) + factor_get(&products, row, d));
    }
    denormals_restore(mode);
}

Factor cross_gram(Runtime *runtime, const Factor *a, const Factor *b)
{
    assert(a->count == b->count && a->precision == b->precision);
    runtime->acquire_blas(runtime);

    Factor cross = factor_create(runtime, a->rank, b->rank, DOUBLE);
    Crossing self = {runtime, a, b,
                     larger(grain_for((int64_t)a->rank * b->rank), divide_up(a->count, PARTS))};

    self.products = factor_create(runtime, PARTS * a->rank, b->rank, b->precision);
    self.sums = factor_create(runtime, PARTS * a->rank, b->rank, DOUBLE);
    runtime->parallel_for(runtime, a->count, self.grain, cross_part, &self);
    for (int row = 0; row < self.sums.count; row++)
        for (int d = 0; d < b->rank; d++)
            ((double *)factor_row(&cross, row % a->rank))[d] += factor_get(&self.sums, row, d);
    factor_release(runtime, &self.products);
    factor_release(runtime, &self.sums);
    return cross;
}

double *component_cosines(Runtime *runtime, const Factor *a, const Factor *b)
{
    double *cosines = ALLOCATE(runtime, double, a->rank * b->rank);
    double a_norms[MAX_RANK], b_norms[MAX_RANK];
    Factor cross = cross_gram(runtime, a, b);

    component_norms(runtime, a, a_norms);
    component_norms(runtime, b, b_norms);
    for (int c = 0; c < a->rank; c++)
        for (int d = 0; d < b->rank; d++)
            if (a_norms[c] > 0 && b_norms[d] > 0)
                cosines[c * b->rank + d] = factor_get(&cross, c, d) / a_norms[c] / b_norms[d];
    factor_release(runtime, &cross);
    return cosines;
}

void match_by_cosine(Runtime *runtime, const double *cosines, int rows, int columns,
                     ComponentMatch *matches)
{
    int32_t *partners = best_matching(runtime, cosines, rows, columns);

    for (int c = 0; c < rows; c++)
        matches[c] = (ComponentMatch){
            partners[c], partners[c] == UNMATCHED ? 0 : cosines[c * columns + partners[c]]};
    RELEASE(runtime, partners);
}

void match_components(Runtime *runtime, const Factor *a, const Factor *b, ComponentMatch *matches)
{
    double *cosines = component_cosines(runtime, a, b);

    match_by_cosine(runtime, cosines, a->rank, b->rank, matches);
    RELEASE(runtime, cosines);
}
