#include "core/solve/descent.h"

#include <math.h>

#include "core/linalg/gram.h"

/* The noise in a misfit in single precision, and what narrow rows add for each part captured. */
#define NARROW_NOISE 4e-6
#define SINGLE_NOISE 2e-7

/* A precision steers well only while the misfit is this far above its noise. */
#define HEADROOM 100

#define MAX_WINDOW 4

typedef enum Verdict { GO_ON, CONVERGED, NEEDS_DIGITS } Verdict;

const Operand *workload_operand(Workload *workload, Precision precision)
{
    if (!workload->blocks || workload->operand.precision != precision) {
        workload_release(workload);
        workload->operand =
            operand_create(workload->runtime, workload->matrix, workload->summary, precision);
        workload->blocks = blocks_create(workload->runtime, &workload->operand, workload->rank);
        if (!matrix_is_complete(workload->matrix))
            workload->masking = masking_create(workload->runtime, workload->matrix,
                                               &workload->operand, workload->rank);
    }
    return &workload->operand;
}

void workload_release(Workload *workload)
{
    if (workload->blocks)
        blocks_release(workload->blocks);
    if (workload->masking)
        masking_release(workload->masking);
    workload->blocks = NULL;
    workload->masking = NULL;
    operand_release(workload->runtime, &workload->operand);
}

void run_release(Runtime *runtime, Run *run)
{
    factors_release(runtime, &run->factors);
    RELEASE(runtime, run->history);
}

bool has_converged(double least_fall, double before, double now)
{
    return least_fall > 0 && (now <= EXACT_FIT || sqrt(now) > (1 - least_fall) * sqrt(before));
}

/* Judges a misfit by the one a window earlier, which is infinite if there was none. */
static Verdict judge(const Solver *solver, double least_fall, double before, double now)
{
    double noise = SINGLE_NOISE + (solver->narrow ? NARROW_NOISE * (1 - now) : 0);
    bool is_noise = now < HEADROOM * noise || fmax(before - now, 2 * least_fall * before) < noise;

    if (solver->operand->precision == SINGLE && is_noise)
        return NEEDS_DIGITS;
    return has_converged(least_fall, before, now) ? CONVERGED : GO_ON;
}

/* Takes steps in one precision, until the run converges, reaches its limit or needs more digits. */
static Verdict iterate(Workload *workload, const Method *method, Stopping stopping, Random random,
                       bool is_narrow, Run *run)
{
    Runtime *runtime = workload->runtime;
    const Operand *operand = workload_operand(workload, run->factors.basis.precision);
    Factor *narrow = is_narrow ? narrow_copies_create(runtime, operand, workload->rank) : NULL;
    Solver solver = {.runtime = runtime,
                     .method = method,
                     .operand = operand,
                     .blocks = workload->blocks,
                     .factors = run->factors,
                     .random = random,
                     .matrix = workload->matrix,
                     .objective = &workload->objective,
                     .frozen = workload->frozen,
                     .masking = workload->masking,
                     .narrow = narrow};
    double recent[MAX_WINDOW] = {INFINITY, INFINITY, INFINITY, INFINITY};
    Verdict verdict = GO_ON;

    assert(method->window >= 1 && method->window <= MAX_WINDOW);
    method->begin(&solver);
    while (verdict == GO_ON && run->iterations < stopping.max_iterations) {
        double *window_ago = &recent[run->iterations % method->window];

        run->misfit = fmax(0, method->step(&solver));
        verdict = judge(&solver, method->window * stopping.tolerance, *window_ago, run->misfit);
        *window_ago = run->misfit;
        /* An error that is mostly noise stays out of the history. */
        if (verdict == NEEDS_DIGITS)
            break;
        if (run->history)
            run->history[run->iterations] = run->misfit;
        run->iterations++;
        if (!stopping.quiet)
            runtime->report(runtime, PHASE_SOLVING, run->iterations, sqrt(run->misfit));
    }
    method->end(&solver);
    narrow_copies_release(runtime, narrow);
    run->factors = solver.factors;
    return verdict;
}

void descend(Workload *workload, const Method *method, Stopping stopping, Random random, Run *run)
{
    const Operand *operand = workload_operand(workload, run->factors.basis.precision);
    bool is_narrow = method->takes_shortcuts && !is_penalized(&workload->objective) &&
                     gains_by_narrow_rows(operand, workload->rank);
    Verdict verdict =
        is_narrow ? iterate(workload, method, stopping, random, true, run) : NEEDS_DIGITS;

    if (verdict == NEEDS_DIGITS)
        verdict = iterate(workload, method, stopping, random, false, run);

    if (verdict == NEEDS_DIGITS && !stopping.is_rough) {
        factors_convert(workload->runtime, &run->factors, DOUBLE);
        verdict = iterate(workload, method, stopping, random, false, run);
    }
    run->converged = verdict == CONVERGED;
    run->reached_limit = !run->converged;
}

static double overlap_with_scores(void *scores, const ItemBlock *block)
{
    return block_overlap(block, scores);
}

double factors_squared_error(Workload *workload, const Factors *factors)
{
    Runtime *runtime = workload->runtime;
    const Operand *operand = workload_operand(workload, DOUBLE);
    Factor basis = gram_of(runtime, &factors->basis), scores = gram_of(runtime, &factors->scores);
    double overlap =
        blocks_run(workload->blocks, &(BlockUpdate){SAMPLES, &factors->basis, overlap_with_scores,
                                                    (void *)&factors->scores});
    double fitted = gram_inner_product(&basis, &scores);

    factor_release(runtime, &basis);
    factor_release(runtime, &scores);
    return fmax(0, 1 - (2 * overlap - fitted) / operand->squared_norm);
}
