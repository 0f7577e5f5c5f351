/*
 * GANMF as its paper has it (Zhou, Yu and Wang), with rows of the factors as genes.
 *
 * Objective:  ½‖A − WH‖² over W, H ≥ 0.
 * Generation: one multiplicative update of every individual, all of which start at random. Then
 *             breed as many children, by tournament, uniform crossover of rows and mutation, and
 *             keep the best of parents and children. The paper gives no rates; these are ours.
 * Storage:    the factors of twice the population, in double precision.
 * Cost:       about two steps of mu for each individual in each generation.
 */
#include <math.h>

#include "core/genetic/population.h"
#include "core/genetic/schemes.h"
#include "core/linalg/matching.h"

#define CROSSOVER_RATE 0.5 /* of each row */
#define MUTATION_RATE 0.01

typedef struct RowCrossing {
    const Factor *child, *other;
    const ComponentMatch *matches;
    Random random;
} RowCrossing;

static void take_rows(void *argument, int64_t first, int64_t end, int worker)
{
    const RowCrossing *self = argument;

    for (int64_t i = first; i < end; i++) {
        double *row = factor_row(self->child, i);
        const double *gene = factor_row(self->other, i);

        if (random_uniform(self->random, i) <= CROSSOVER_RATE)
            for (int c = 0; c < self->child->rank; c++)
                row[c] = gene[self->matches[c].partner];
    }
}

/* mu leaves both parents with unit components, so matched ones have the same scale. */
void cross_rows(Runtime *runtime, const Factors *child, const Factors *other, Random random)
{
    ComponentMatch matches[MAX_RANK];
    int64_t grain = grain_for(child->basis.rank);

    match_components(runtime, &child->basis, &other->basis, matches);
    runtime->parallel_for(
        runtime, child->basis.count, grain, take_rows,
        &(RowCrossing){&child->basis, &other->basis, matches, random_branch(random, 0)});
    runtime->parallel_for(
        runtime, child->scores.count, grain, take_rows,
        &(RowCrossing){&child->scores, &other->scores, matches, random_branch(random, 1)});
}

/* Each value of a chosen row is multiplied by a number from (0, 2]. */
static void mutate_factor(const Factor *factor, Random random)
{
    for (int32_t i = 0; i < factor->count; i++) {
        double *row = factor_row(factor, i);

        for (int c = 0; random_uniform(random, i) <= MUTATION_RATE && c < factor->rank; c++)
            row[c] *= 2 * random_uniform(random_branch(random, i), c);
    }
}

void mutate_rows(const Factors *child, Random random)
{
    mutate_factor(&child->basis, random_branch(random, 0));
    mutate_factor(&child->scores, random_branch(random, 1));
}

static void run_generation(Population *population, Random random)
{
    Workload *workload = population->workload;
    int n_parents = population->count;

    for (Run *run = population->members; run < population->members + n_parents; run++)
        descend(workload, &mu_method, (Stopping){0, run->iterations + 1, true}, random, run);
    population_select_survivors(population);
    for (int i = 0; i < n_parents; i++) {
        Random own = random_branch(random, i);
        Run *child = &population->members[population->count++];
        int parents[2];

        population_choose_parents(population, n_parents, random_branch(own, 0), parents);
        child->factors = factors_copy(workload->runtime, &population->members[parents[0]].factors);
        cross_rows(workload->runtime, &child->factors, &population->members[parents[1]].factors,
                   random_branch(own, 1));
        mutate_rows(&child->factors, random_branch(own, 2));
        child->misfit = factors_squared_error(workload, &child->factors);
    }
    population_select_survivors(population);
}

Run evolve_rows(Workload *workload, const SolveSettings *settings, bool is_first, Random random)
{
    Runtime *runtime = workload->runtime;
    Population population = population_create(workload, settings);
    int most = (int)smaller(settings->generations, settings->max_iterations);
    Run search = {.misfit = INFINITY, .history = ALLOCATE(runtime, double, most)};

    runtime->report(runtime, PHASE_STARTING, 0, NAN);
    for (; population.count < settings->population; population.count++)
        population.members[population.count].factors =
            choose_start(workload, settings, is_first && population.count == 0,
                         random_branch(random_branch(random, 0), population.count));
    while (!search.converged && search.iterations < most) {
        double before = search.misfit;

        run_generation(&population, random_branch(random, 1 + search.iterations));
        population_record(&population, &search);
        search.converged = has_converged(settings->tolerance, before, search.misfit);
    }
    population_finish(&population, &search);
    search.reached_limit = !search.converged && search.iterations == settings->max_iterations;
    return search;
}
