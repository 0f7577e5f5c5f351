#include "core/families/factors/solve.h"

#include <math.h>

#include "core/genetic/schemes.h"
#include "core/solve/surgery.h"

/* A component worth less than this part of the squared error is dead, or another's twin. */
#define IDLE_COMPONENT 1e-6

/* Returns a component that does next to nothing, or −1. */
static int idle_component(const Workload *workload, const Run *run)
{
    double worth[MAX_RANK];
    int idlest = 0;

    components_worth(workload, &run->factors, worth);
    for (int c = 0; workload->frozen && c < workload->rank; c++)
        worth[c] = workload->frozen[c] ? INFINITY : worth[c];
    for (int c = 1; c < workload->rank; c++)
        idlest = worth[c] < worth[idlest] ? c : idlest;
    return worth[idlest] < IDLE_COMPONENT * run->misfit / workload->rank ? idlest : -1;
}

/*
 * Starts idle components again while that helps. Tied singular values, as from clusters of equal
 * size, can start two components on one part.
 */
static void revive_components(Workload *workload, const Method *method, Stopping stopping,
                              Random random, Run *run)
{
    while (run->converged && run->misfit > EXACT_FIT && run->iterations < stopping.max_iterations) {
        int idle = idle_component(workload, run);

        if (idle < 0)
            return;

        Run trial = *run;

        trial.factors = factors_copy(workload->runtime, &run->factors);
        component_reseed(workload, &trial.factors, idle);
        descend(workload, method, stopping, random, &trial);
        if (!(trial.misfit < run->misfit * (1 - 2 * stopping.tolerance))) {
            factors_release(workload->runtime, &trial.factors);
            return;
        }
        for (int i = run->iterations; run->history && i < trial.iterations; i++)
            run->history[i] = fmin(run->history[i], run->misfit);
        factors_release(workload->runtime, &run->factors);
        *run = trial;
    }
}

static Run run_method(Workload *workload, const SolveSettings *settings, bool is_first,
                      Random random)
{
    Runtime *runtime = workload->runtime;
    const Method *method = settings->method;
    Run run = {.history = ALLOCATE(runtime, double, settings->max_iterations)};
    Stopping stopping = {settings->tolerance, settings->max_iterations,
                         settings->population > 0 || settings->is_start};
    Random for_start = random_branch(random, 0), for_steps = random_branch(random, 1);

    runtime->report(runtime, PHASE_STARTING, 0, NAN);
    run.factors = choose_start(workload, settings, is_first, for_start);
    if (!settings->is_start)
        runtime->report(runtime, PHASE_SOLVING, 0, NAN);
    descend(workload, method, stopping, for_steps, &run);
    if (method->revives)
        revive_components(workload, method, stopping, for_steps, &run);
    return run;
}

static Run run_once(Workload *workload, const SolveSettings *settings, bool is_first, Random random)
{
    Random for_search = random_branch(random, 2);

    if (settings->population > 0 && settings->scheme == SCHEME_ROWS)
        return evolve_rows(workload, settings, is_first, for_search);

    Run run = run_method(workload, settings, is_first, random);

    return settings->population > 0 ? evolve_components(workload, settings, run, for_search) : run;
}

static Run best_of_runs(Workload *workload, const SolveSettings *settings)
{
    Random random = random_branch(settings->seed, 0);
    Run best = run_once(workload, settings, true, random_branch(random, 0));

    for (int restart = 1; restart < settings->restarts && best.misfit > EXACT_FIT; restart++) {
        Run run = run_once(workload, settings, false, random_branch(random, restart));
        bool is_better = run.misfit < best.misfit;

        run_release(workload->runtime, is_better ? &best : &run);
        best = is_better ? run : best;
    }
    return best;
}

Run solve(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
          const SolveSettings *settings)
{
    bool needs_copy = settings->objective.loss == LOSS_KL && matrix->dense;
    Matrix data = needs_copy ? matrix_copy(runtime, matrix, false) : *matrix;
    Workload workload = {runtime,
                         &data,
                         summary,
                         .rank = settings->rank,
                         .objective = settings->objective,
                         .frozen = settings->frozen};
    SolveSettings own = *settings;

    assert(summary->n_nonzeros > 0 && settings->rank >= 1 && settings->rank <= MAX_RANK);
    runtime->acquire_blas(runtime);
    own.tolerance = root_tolerance(settings);

    Run best = best_of_runs(&workload, &own);

    workload_release(&workload);
    if (needs_copy)
        matrix_copy_release(runtime, &data);
    return best;
}
