#include "core/solve/descent.h"

#include <math.h>

#include "core/linalg/gram.h"

/* The noise in a misfit in single precision. */
#define SINGLE_NOISE 2e-7

/* Single precision steers well only while the misfit is this far above its noise. */
#define SINGLE_HEADROOM 100

#define MAX_WINDOW 4

typedef enum Verdict { GO_ON, CONVERGED, NEEDS_DOUBLE } Verdict;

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

/* Judges a misfit by the one a window earlier, which is infinite if there was none. */
static Verdict judge(Precision precision, double tolerance, int window, double before, double now)
{
    if (precision == SINGLE && now < SINGLE_HEADROOM * SINGLE_NOISE)
        return NEEDS_DOUBLE;
    if (tolerance > 0 && now <= EXACT_FIT)
        return CONVERGED;
    if (isinf(before))
        return GO_ON;

    double least_fall = window * tolerance;

    if (precision == SINGLE && fmax(before - now, 2 * least_fall * before) < SINGLE_NOISE)
        return NEEDS_DOUBLE;
    return tolerance > 0 && sqrt(now) > (1 - least_fall) * sqrt(before) ? CONVERGED : GO_ON;
}

static Verdict iterate(Workload *workload, const Method *method, Stopping stopping, Random random,
                       Run *run)
{
    Runtime *runtime = workload->runtime;
    const Operand *operand = workload_operand(workload, run->factors.basis.precision);
    Solver solver = {runtime,          method, operand,          workload->blocks,
                     run->factors,     random, workload->matrix, &workload->objective,
                     workload->masking};
    double recent[MAX_WINDOW] = {INFINITY, INFINITY, INFINITY, INFINITY};
    Verdict verdict = GO_ON;

    method->begin(&solver);
    while (verdict == GO_ON && run->iterations < stopping.max_iterations) {
        double *window_ago = &recent[run->iterations % method->window];

        run->misfit = fmax(0, method->step(&solver));
        verdict =
            judge(operand->precision, stopping.tolerance, method->window, *window_ago, run->misfit);
        *window_ago = run->misfit;
        /* An error that is mostly noise stays out of the history. */
        if (verdict == NEEDS_DOUBLE)
            break;
        if (run->history)
            run->history[run->iterations] = run->misfit;
        run->iterations++;
        if (!stopping.quiet)
            runtime->report(runtime, PHASE_SOLVING, run->iterations, sqrt(run->misfit));
    }
    method->end(&solver);
    run->factors = solver.factors;
    return verdict;
}

void descend(Workload *workload, const Method *method, Stopping stopping, Random random, Run *run)
{
    Verdict verdict = iterate(workload, method, stopping, random, run);

    if (verdict == NEEDS_DOUBLE) {
        factors_convert(workload->runtime, &run->factors, DOUBLE);
        verdict = iterate(workload, method, stopping, random, run);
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
