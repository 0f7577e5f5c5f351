#include "core/solve/settings.h"

#include <math.h>

#include "core/linalg/gram.h"
#include "core/project/projector.h"
#include "core/solve/rehearsal.h"
#include "core/solve/surgery.h"

/* What stands in for a zero, beside a component's root mean square. */
#define FILL_FRACTION 1e-3

static void clip_rows(void *factor, int64_t first, int64_t end, int worker)
{
    double *values = factor_row(factor, first);

    for (int64_t i = 0; i < (end - first) * ((const Factor *)factor)->stride; i++)
        values[i] = fmax(0, values[i]);
}

/* Multiplicative updates cannot leave a zero, so a new feature could never gain weight. */
static void fill_zeros(Runtime *runtime, const Factor *factor)
{
    double fills[MAX_RANK];

    component_norms(runtime, factor, fills);
    for (int c = 0; c < factor->rank; c++)
        fills[c] = FILL_FRACTION * (fills[c] > 0 ? fills[c] : 1) / sqrt(factor->count);
    for (int32_t i = 0; i < factor->count; i++) {
        for (int c = 0; c < factor->rank; c++)
            factor_set(factor, i, c, fmax(factor_get(factor, i, c), fills[c]));
        runtime->poll(runtime);
    }
}

/*
 * Starts from an earlier basis and its best scores. Components that are zero, or not frozen where
 * only_frozen is set, are grown from what the others leave over.
 */
static Factors start_warm(Workload *workload, const Method *method, const Factor *earlier,
                          bool only_frozen, Random random)
{
    Runtime *runtime = workload->runtime;
    double ones[MAX_RANK], units[MAX_RANK], is_kept[MAX_RANK], norms[MAX_RANK];
    Basis basis = {factor_copy(runtime, earlier), ones};

    for (int c = 0; c < MAX_RANK; c++) {
        ones[c] = 1;
        units[c] = workload->summary->largest;
    }
    for (int c = 0; only_frozen && c < earlier->rank; c++)
        is_kept[c] = workload->frozen[c];
    if (only_frozen)
        factor_scale(runtime, &basis.values, is_kept);
    if (!method->signed_basis)
        runtime->parallel_for(runtime, earlier->count, grain_for(earlier->stride), clip_rows,
                              &basis.values);

    Projector *projector = projector_create(runtime, &basis, workload->objective);
    Factors factors = {basis.values,
                       project(runtime, projector, (ProjectionRequest){workload->matrix}).scores};

    projector_release(runtime, projector);
    factor_divide(runtime, &factors.scores, units);
    factors_convert(runtime, &factors, starting_precision(workload, method));

    component_norms(runtime, &factors.basis, norms);
    for (int c = 0; c < workload->rank; c++)
        if (norms[c] == 0 && !(workload->frozen && workload->frozen[c]))
            component_from_residuals(workload, &factors, c, random_branch(random, c));
    if (method->needs_positive_start) {
        fill_zeros(runtime, &factors.basis);
        fill_zeros(runtime, &factors.scores);
    }
    return factors;
}

Factors choose_start(Workload *workload, const SolveSettings *settings, bool is_first,
                     Random random)
{
    const Method *method = settings->method;
    const Operand *operand = workload_operand(workload, starting_precision(workload, method));

    if (settings->earlier && (is_first || settings->frozen))
        return start_warm(workload, method, settings->earlier, !is_first, random);
    if (is_first && may_rehearse(workload, settings))
        return start_rehearsed(workload, settings, random);
    if (is_first && settings->start == START_NNDSVD)
        return start_nndsvd(workload->runtime, operand, settings->rank, random,
                            method->needs_positive_start, NULL);
    return start_random(workload->runtime, operand, settings->rank, random);
}

double root_tolerance(const SolveSettings *settings)
{
    double given = settings->tolerance;

    return is_least_squares(&settings->objective) ? given : given / (1 + sqrt(1 - given));
}
