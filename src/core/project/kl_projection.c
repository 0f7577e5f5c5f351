/*
 * Sweeps of coordinate descent get near the minimum, and Newton's method finishes: NNLS minimises
 * the quadratic model, and a line search keeps the divergence falling.
 */
#include "core/project/kl_projection.h"
#include "core/kernels/kernels.h"
#include "core/linalg/nnls.h"
#include "core/linalg/partial_gram.h"
#include <math.h>

#define FIRST_SWEEPS 6
#define MOST_ROUNDS 100
#define MOST_HALVINGS 30

/* The largest gradient at an optimum, beside the component's total. */
#define OPTIMAL 1e-10

/* With fewer entries than components the Hessian is singular. This gives it an inverse. */
#define DAMPING 1e-9

/* The part of the sample's sum below which a component's share is rounding. */
#define NEGLIGIBLE 1e-15

struct KlProjection {
    const Runtime *runtime;
    const Factor *basis;
    const double *totals;
    Factor scratch;
    Factor vectors; /* a row each: the pulls, the target and the goal of a Newton step */
    PartialGram hessian;
    NormalEquations equations;
    NnlsWorkspace *nnls;

    /* The sample, at unit norm. */
    int64_t count;
    Entry *entries, *ratios; /* a, and a / y */
    double *stretches;       /* the relative change in each y along a step */
};

enum { PULLS, TARGET, GOAL, N_VECTORS };

KlProjection *kl_projection_create(Runtime *runtime, const Factor *basis, const double *totals,
                                   int32_t longest)
{
    KlProjection *work = ALLOCATE(runtime, KlProjection, 1);

    *work = (KlProjection){
        runtime,
        basis,
        totals,
        .scratch = factor_create(runtime, divergence_scratch_rows(longest), basis->rank, DOUBLE),
        .vectors = factor_create(runtime, N_VECTORS, basis->rank, DOUBLE),
        .hessian = partial_gram_create(runtime, basis->rank),
        .equations = normal_equations_create(runtime, basis->rank),
        .nnls = nnls_workspace_create(runtime, basis->rank, 1),
        .entries = ALLOCATE(runtime, Entry, longest),
        .ratios = ALLOCATE(runtime, Entry, longest),
        .stretches = ALLOCATE(runtime, double, longest),
    };
    return work;
}

void kl_projection_release(Runtime *runtime, KlProjection *work)
{
    factor_release(runtime, &work->scratch);
    factor_release(runtime, &work->vectors);
    partial_gram_release(runtime, &work->hessian);
    normal_equations_release(runtime, &work->equations);
    nnls_workspace_release(runtime, work->nnls);
    RELEASE(runtime, work->entries);
    RELEASE(runtime, work->ratios);
    RELEASE(runtime, work->stretches);
    RELEASE(runtime, work);
}

/* Returns a feature's row of the basis times x. Rows are padded, so the sums can go in fours. */
static double row_times(const Factor *basis, int32_t feature, const double *x)
{
    const double *row = factor_row(basis, feature);
    double sums[4] = {0};

    for (int c = 0; c < basis->stride; c += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += row[c + lane] * x[c + lane];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/*
 * Keeps the sample's entries that can be fitted, at unit norm, and returns their sum. It starts x
 * at equal shares of that sum.
 */
static double take_sample(KlProjection *work, const Sample *sample, double norm, double *x)
{
    int rank = work->basis->rank;
    double sum = 0;

    for (int c = 0; c < rank; c++)
        x[c] = work->totals[c] > 0 ? 1 / (work->totals[c] * rank) : 0;
    work->count = 0;
    for (int32_t i = 0; norm > 0 && i < sample->count; i++) {
        Entry entry = {sample_feature(sample, i), sample_value(sample, i) / norm};

        if (entry.value > 0 && row_times(work->basis, entry.index, x) > 0) {
            work->entries[work->count++] = entry;
            sum += entry.value;
        }
    }
    for (int c = 0; c < rank; c++)
        x[c] *= sum;
    return sum;
}

/* At an optimum the pulls equal the totals. The pulls and ratios are kept for the Newton step. */
static bool is_optimal(const KlProjection *work, const double *x)
{
    const Factor *basis = work->basis;
    double *pulls = factor_row(&work->vectors, PULLS);
    bool optimal = true;

    for (int64_t e = 0; e < work->count; e++) {
        Entry entry = work->entries[e];

        work->ratios[e] = (Entry){
            entry.index, entry.value / (row_times(basis, entry.index, x) + LEAST_FITTED(double))};
    }
    work->runtime->kernels[DOUBLE].sparse_product(
        &(SparseProduct){.offsets = (const int64_t[]){0, work->count},
                         .entries = work->ratios,
                         .rows = 1,
                         .right = basis->values,
                         .out = pulls,
                         .stride = basis->stride});
    for (int c = 0; c < basis->rank; c++) {
        double descent = pulls[c] - work->totals[c];

        optimal &= (x[c] > 0 ? fabs(descent) : descent) <= OPTIMAL * work->totals[c];
    }
    return optimal;
}

/* Returns the move from x to the minimum of the quadratic model. */
static const double *newton_direction(KlProjection *work, const double *x)
{
    const Factor *hessian = &work->hessian.gram;
    const double *pulls = factor_row(&work->vectors, PULLS);
    double *target = factor_row(&work->vectors, TARGET), *goal = factor_row(&work->vectors, GOAL);

    partial_gram_begin(&work->hessian, work->basis);
    for (int64_t e = 0; e < work->count; e++)
        partial_gram_add(&work->hessian, work->entries[e].index,
                         work->ratios[e].value / sqrt(work->entries[e].value));
    partial_gram_end(&work->hessian);
    for (int c = 0; c < hessian->rank; c++) {
        double damping = DAMPING * factor_get(hessian, c, c);

        /* The Hessian times x is the pulls again. */
        target[c] = 2 * pulls[c] - work->totals[c] + damping * x[c];
        factor_set(hessian, c, c, factor_get(hessian, c, c) + damping);
        goal[c] = x[c];
    }
    normal_equations_set(work->runtime, &work->equations, hessian);
    nnls_solve(work->runtime, &work->equations, work->nnls, NON_NEGATIVE_FROM_GUESS, 1, target,
               goal);
    for (int c = 0; c < hessian->rank; c++)
        goal[c] -= x[c];
    return goal;
}

/* Goes as far along the direction as lowers the divergence. False if no step does. */
static bool search_line(const KlProjection *work, const double *direction, double *x)
{
    const double *pulls = factor_row(&work->vectors, PULLS);
    double slope = 0, length = 1;

    for (int c = 0; c < work->basis->rank; c++)
        slope += (work->totals[c] - pulls[c]) * direction[c];
    for (int64_t e = 0; e < work->count; e++)
        work->stretches[e] = row_times(work->basis, work->entries[e].index, direction) *
                             work->ratios[e].value / work->entries[e].value;
    for (int halvings = 0; slope < 0 && halvings < MOST_HALVINGS; halvings++, length /= 2) {
        double above_tangent = 0;

        /* s − ln(1 + s) is at most s² / 2, or s² / (2 + 2s) for a negative s. */
        for (int64_t e = 0; e < work->count; e++) {
            double s = length * work->stretches[e];

            above_tangent +=
                s > -1 ? work->entries[e].value * s * s / (2 + (s - fabs(s))) : INFINITY;
        }
        if (above_tangent < -length * slope) {
            for (int c = 0; c < work->basis->rank; c++)
                x[c] = fmax(0, x[c] + length * direction[c]);
            return true;
        }
    }
    return false;
}

double kl_project(KlProjection *work, const Sample *sample, double *scores)
{
    const Kernels *kernels = &kernels_with_four_lanes(work->runtime->kernels)[DOUBLE];
    double norm = sample_norm(sample), sum = take_sample(work, sample, norm, scores);
    DivergenceStep step = {.entries = work->entries,
                           .count = work->count,
                           .other = work->basis,
                           .totals = work->totals,
                           .x = scores,
                           .sweeps = FIRST_SWEEPS,
                           .measure = false,
                           .scratch = work->scratch.values};

    for (int round = 0; round < MOST_ROUNDS && !work->runtime->cancelled(); round++) {
        kernels->lower_divergence(&step);
        step.sweeps = 1;
        if (is_optimal(work, scores) || !search_line(work, newton_direction(work, scores), scores))
            break;
    }
    step.measure = true;

    double divergence = kernels->lower_divergence(&step);

    for (int c = 0; c < work->basis->rank; c++)
        scores[c] = scores[c] * work->totals[c] > NEGLIGIBLE * sum ? scores[c] * norm : 0;
    return fmax(0, divergence);
}
