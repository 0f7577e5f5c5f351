#include "core/genetic/population.h"

#include <math.h>

#include "core/data/ranking.h"

Population population_create(Workload *workload, const SolveSettings *settings)
{
    return (Population){workload, settings,
                        ALLOCATE(workload->runtime, Run, 2 * settings->population)};
}

void population_select_survivors(Population *population)
{
    Runtime *runtime = population->workload->runtime;
    Ranking fittest = ranking_create(runtime, population->count);
    Run *sorted = ALLOCATE(runtime, Run, 2 * population->settings->population);

    for (int i = 0; i < population->count; i++)
        ranking_offer(&fittest, -population->members[i].misfit, i);
    ranking_sort(&fittest);
    for (int i = 0; i < population->count; i++)
        sorted[i] = population->members[fittest.items[i].index];
    while (population->count > population->settings->population)
        run_release(runtime, &sorted[--population->count]);
    RELEASE(runtime, population->members);
    RELEASE(runtime, fittest.items);
    population->members = sorted;
}

/* Members are sorted best first, so the lower of two random places wins. */
static int tournament(Random random, int among)
{
    return (int)smaller((int64_t)(random_branch(random, 0) % among),
                        (int64_t)(random_branch(random, 1) % among));
}

void population_choose_parents(const Population *population, int among, Random random,
                               int parents[2])
{
    int first = tournament(random_branch(random, 0), among);
    int second = tournament(random_branch(random, 1), among - 1);

    second += second >= first;

    bool in_order = population->members[first].misfit <= population->members[second].misfit;

    parents[0] = in_order ? first : second;
    parents[1] = in_order ? second : first;
}

void population_record(const Population *population, Run *search)
{
    Runtime *runtime = population->workload->runtime;

    /* Measuring the same individual again can differ by rounding. */
    search->misfit = fmin(search->misfit, population->members[0].misfit);
    search->history[search->iterations++] = search->misfit;
    runtime->report(runtime, PHASE_SOLVING, search->iterations, sqrt(search->misfit));
}

void population_finish(Population *population, Run *search)
{
    Runtime *runtime = population->workload->runtime;

    search->factors = population->members[0].factors;
    while (population->count > 1)
        run_release(runtime, &population->members[--population->count]);
    RELEASE(runtime, population->members);
}
