#include "core/project/basis.h"

#include <math.h>

#include "core/linalg/gram.h"

/* Far below single precision, and far above where a square or a cast to real would underflow. */
#define NEGLIGIBLE_WEIGHT 1e-15

typedef struct Rescaling {
    const Factor *factor, *source;
    const double *divisors;
} Rescaling;

static void divide_and_round_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const Rescaling *self = argument;
    const Factor source = *self->source;
    const double *divisors = self->divisors;
    float weights[MAX_RANK];

    for (int64_t i = first; i < end; i++) {
        double *row = factor_row(self->factor, i);

        factor_prefetch(&source, smaller(i + 8, end - 1));
        for (int c = 0; c < source.rank; c++)
            weights[c] = (float)(factor_get(&source, i, c) / divisors[c]);
        for (int c = 0; c < source.rank; c++)
            weights[c] = fabsf(weights[c]) >= (float)NEGLIGIBLE_WEIGHT ? weights[c] : 0;
        for (int c = 0; c < source.rank; c++)
            row[c] = weights[c];
    }
}

Basis basis_from_solver(Runtime *runtime, const Factor *fitted)
{
    Basis basis = {
        .values = factor_create(runtime, fitted->count, fitted->rank, DOUBLE),
        .scales = ALLOCATE(runtime, double, fitted->rank),
        .stored = SINGLE,
    };
    double norms[MAX_RANK];

    component_norms(runtime, fitted, norms);
    for (int c = 0; c < fitted->rank; c++) {
        norms[c] = norms[c] > 1e-100 ? norms[c] : INFINITY;
        basis.scales[c] = 1;
    }
    runtime->parallel_for(runtime, fitted->count, grain_for(fitted->rank), divide_and_round_rows,
                          &(Rescaling){&basis.values, fitted, norms});
    return basis;
}

Basis basis_from_weights(Runtime *runtime, Factor weights)
{
    Basis basis = {weights, ALLOCATE(runtime, double, weights.rank), DOUBLE};

    factor_largest(runtime, &weights, basis.scales);
    for (int c = 0; c < weights.rank; c++)
        basis.scales[c] = basis.scales[c] > 0 ? ldexp(2, ilogb(basis.scales[c])) : 1;
    factor_divide(runtime, &weights, basis.scales);
    return basis;
}

Basis basis_from_samples(Runtime *runtime, const Matrix *matrix)
{
    Factor weights = factor_create(runtime, matrix->n_features, matrix->n_samples, DOUBLE);

    for (int c = 0; c < matrix->n_samples; c++) {
        const Sample *sample = &matrix->samples[c];

        runtime->poll(runtime);
        for (int32_t i = 0; i < sample->count; i++)
            factor_set(&weights, sample_feature(sample, i), c, sample_value(sample, i));
    }
    return basis_from_weights(runtime, weights);
}

void basis_release(Runtime *runtime, Basis *basis)
{
    factor_release(runtime, &basis->values);
    RELEASE(runtime, basis->scales);
}

void reorder_values(double *values, const int *order, int rank, double of_empty)
{
    double moved[MAX_RANK];

    for (int c = 0; c < rank; c++)
        moved[c] = order[c] < 0 ? of_empty : values[order[c]];
    for (int c = 0; c < rank; c++)
        values[c] = moved[c];
}

void basis_reorder(Runtime *runtime, Basis *basis, const int *order)
{
    factor_reorder(runtime, &basis->values, order);
    reorder_values(basis->scales, order, basis->values.rank, 1);
}

void basis_copy_component(Runtime *runtime, Basis *target, int to, const Basis *source, int from)
{
    for (int32_t i = 0; i < target->values.count; i++)
        factor_set(&target->values, i, to, factor_get(&source->values, i, from));
    target->scales[to] = source->scales[from];
    target->stored = source->stored == DOUBLE ? DOUBLE : target->stored;
    runtime->poll(runtime);
}

void basis_round(Runtime *runtime, Basis *basis)
{
    double ones[MAX_RANK];

    for (int c = 0; c < basis->values.rank; c++)
        ones[c] = 1;
    runtime->parallel_for(runtime, basis->values.count, grain_for(basis->values.rank),
                          divide_and_round_rows,
                          &(Rescaling){&basis->values, &basis->values, ones});
    basis->stored = SINGLE;
}
