/*
 * GANMF with whole components as genes.
 *
 * Objective:  that of its local solver, over W, H ≥ 0.
 * Generation: improve every individual by hals. Then breed as many children, each of which trades
 *             components that its better parent can spare for the other parent's, or for a cluster
 *             of positive residuals. A polished child competes with its near twin if it has one,
 *             which keeps the population diverse, and else with the worst.
 * Storage:    the factors of the population, of one child and of the founder.
 * Cost:       about 12 steps of hals for each individual in each generation.
 */
#include <math.h>

#include "core/data/ranking.h"
#include "core/genetic/population.h"
#include "core/genetic/schemes.h"
#include "core/linalg/matching.h"
#include "core/solve/surgery.h"

#define FOUNDING_STEPS 16
#define ROUND_STEPS 4
#define FINISHING_STEPS 100

/* The search tells individuals apart by less than a single fit would bother with. */
#define FINER 0.1

#define MUTATION_RATE 0.6

/* A child is polished further while this many rounds like its last would let it in. */
#define HOPEFUL_ROUNDS 3
#define MOST_POLISHING_ROUNDS 5

/* A component must be worth this part of the one that it replaces. */
#define FAIR_TRADE 0.2

/* How often a crossover spares the components that both parents have. */
#define CONSENSUS_RATE 0.7

/* A component is another's only above this cosine; twins have all their components in common. */
#define SAME_COMPONENT 0.95

/* Generations in a row without progress, after which the search has settled. */
#define PATIENCE 12

/* A gain below this fraction of ‖A‖² may be rounding, and does not unseat the founder. */
#define NOISE 2e-7

/*
 * Draws a place in a ranking, mostly within its first third. Worth ignores how the other components
 * would adapt, so the first place is not always the best.
 */
static int early_place(Random random, int count)
{
    return (int)(-log(random_uniform(random, 0)) * (count - 1) / 3) % count;
}

/*
 * Picks one of the highest finite values, and makes it infinite so that it is not picked again. The
 * index is -1 if there is none.
 */
static Ranked take_high(double *values, int rank, Random random)
{
    Ranked items[MAX_RANK];
    Ranking highest = {items, rank};

    for (int c = 0; c < rank; c++)
        if (isfinite(values[c]))
            ranking_offer(&highest, values[c], c);
    if (highest.count == 0)
        return (Ranked){0, -1};
    ranking_sort(&highest);

    Ranked chosen = items[early_place(random, highest.count)];

    values[chosen.index] = INFINITY;
    return chosen;
}

/* The less a component is worth, the higher its rating. */
static void rate_as_spare(const Workload *workload, const Factors *factors, double *ratings)
{
    components_worth(workload, factors, ratings);
    for (int c = 0; c < workload->rank; c++)
        ratings[c] = -ratings[c];
}

bool cross_components(Workload *workload, const Factors *child, const Factors *other, Random random)
{
    int rank = workload->rank, n_trades = 1 + (int)(random_branch(random, 0) % 2);
    bool keep_consensus = random_uniform(random, 5) <= CONSENSUS_RATE;
    ComponentMatch matches[MAX_RANK];
    double offered[MAX_RANK], spare[MAX_RANK];

    match_components(workload->runtime, &other->basis, &child->basis, matches);
    components_worth(workload, other, offered);
    rate_as_spare(workload, child, spare);
    for (int c = 0; c < rank; c++) {
        if (matches[c].cosine > SAME_COMPONENT && keep_consensus)
            spare[matches[c].partner] = INFINITY;
        if (matches[c].cosine > SAME_COMPONENT || offered[c] == 0)
            offered[c] = INFINITY;
    }
    for (int trade = 0; trade < n_trades; trade++) {
        Ranked gift = take_high(offered, rank, random_branch(random, 1 + 2 * trade));
        Ranked place = take_high(spare, rank, random_branch(random, 2 + 2 * trade));

        if (gift.index < 0 || gift.value < FAIR_TRADE * -place.value)
            return trade > 0;
        component_copy(child, place.index, other, gift.index);
    }
    return true;
}

void mutate_components(Workload *workload, const Factors *child, Random random)
{
    double spare[MAX_RANK];

    rate_as_spare(workload, child, spare);

    int weakest = take_high(spare, workload->rank, random_branch(random, 0)).index;

    if (weakest >= 0)
        component_from_residuals(workload, child, weakest, random_branch(random, 1));
}

/*
 * Takes some steps of the local solver. Once one individual needs double precision, all follow it.
 */
static void improve(Population *population, Run *run, int steps, double tolerance)
{
    Runtime *runtime = population->workload->runtime;

    run->iterations = 0;
    descend(population->workload, population->settings->method,
            (Stopping){tolerance, (int)smaller(steps, population->settings->max_iterations), true},
            0, run);
    for (int i = 0; i < population->count; i++)
        factors_convert(runtime, &population->members[i].factors, run->factors.basis.precision);
}

static bool are_twins(Runtime *runtime, const Run *a, const Run *b)
{
    ComponentMatch matches[MAX_RANK];
    bool twins = true;

    match_components(runtime, &a->factors.basis, &b->factors.basis, matches);
    for (int c = 0; c < a->factors.basis.rank; c++)
        twins &= matches[c].cosine > SAME_COMPONENT;
    return twins;
}

/*
 * The child replaces its twin, or else the worst member, if it is better. Otherwise it is released.
 */
static void admit(Population *population, Run child)
{
    Runtime *runtime = population->workload->runtime;
    Run *rival = population->members, *worst = population->members + population->count - 1;

    if (child.misfit < worst->misfit)
        while (rival < worst && !are_twins(runtime, rival, &child))
            rival++;
    if (child.misfit < rival->misfit) {
        run_release(runtime, rival);
        *rival = child;
        population_select_survivors(population);
    } else {
        run_release(runtime, &child);
    }
}

/* Improves a child for as long as it has a hope of beating the worst member. */
static void polish(Population *population, Run *child)
{
    double tolerance = FINER * population->settings->tolerance;
    double to_beat = population->members[population->count - 1].misfit, fall = INFINITY;

    improve(population, child, ROUND_STEPS, tolerance);
    for (int round = 1; round < MOST_POLISHING_ROUNDS && !child->converged &&
                        child->misfit - HOPEFUL_ROUNDS * fall < to_beat;
         round++) {
        double before = child->misfit;

        improve(population, child, ROUND_STEPS, tolerance);
        fall = before - child->misfit;
        if (child->misfit < to_beat)
            return;
    }
}

static void breed(Population *population, Random random)
{
    Workload *workload = population->workload;
    int parents[2];

    population_choose_parents(population, population->count, random_branch(random, 0), parents);

    Run child = {factors_copy(workload->runtime, &population->members[parents[0]].factors)};

    if (random_uniform(random, 1) < MUTATION_RATE ||
        !cross_components(workload, &child.factors, &population->members[parents[1]].factors,
                          random_branch(random, 2)))
        mutate_components(workload, &child.factors, random_branch(random, 3));
    polish(population, &child);
    admit(population, child);
}

/* Fills the population with a copy of the founder, and with short runs from random starts. */
static void fill_population(Population *population, const Run *founder, Random random)
{
    Workload *workload = population->workload;
    Runtime *runtime = workload->runtime;

    population->members[population->count++] =
        (Run){factors_copy(runtime, &founder->factors), founder->misfit};
    while (population->count < population->settings->population) {
        const Operand *operand =
            workload_operand(workload, population->members[0].factors.basis.precision);
        Run *run = &population->members[population->count++];

        run->factors = start_random(runtime, operand, workload->rank,
                                    random_branch(random, population->count));
        improve(population, run, FOUNDING_STEPS, population->settings->tolerance);
        run->converged = false;
    }
    population_select_survivors(population);
}

static void run_generation(Population *population, bool is_last, Random random)
{
    double tolerance = FINER * population->settings->tolerance;

    for (int i = 0; i < population->count; i++)
        if (!population->members[i].converged)
            improve(population, &population->members[i], ROUND_STEPS, tolerance);
    population_select_survivors(population);
    for (int i = 0; i < population->count && population->members[0].misfit > EXACT_FIT; i++)
        breed(population, random_branch(random, i));
    if (is_last)
        improve(population, &population->members[0], FINISHING_STEPS, tolerance);
}

Run evolve_components(Workload *workload, const SolveSettings *settings, Run founder, Random random)
{
    Runtime *runtime = workload->runtime;
    Population population = population_create(workload, settings);
    int most = (int)smaller(settings->generations, settings->max_iterations);
    Run search = {
        .misfit = founder.misfit,
        .history = founder.history,
        .converged = founder.converged && most == settings->generations,
    };
    bool is_last = false;

    fill_population(&population, &founder, random_branch(random, 0));
    while (!is_last) {
        int done = search.iterations;

        is_last = done + 1 == most || search.misfit <= EXACT_FIT ||
                  (done > PATIENCE &&
                   sqrt(search.misfit) >
                       (1 - settings->tolerance) * sqrt(search.history[done - 1 - PATIENCE]));
        search.converged |= is_last && done + 1 < most && founder.converged;
        run_generation(&population, is_last, random_branch(random, 1 + done));
        population_record(&population, &search);
    }
    population_finish(&population, &search);

    bool founder_stays = search.misfit >= founder.misfit - NOISE * fmin(1, 1e5 * founder.misfit);

    factors_release(runtime, founder_stays ? &search.factors : &founder.factors);
    if (founder_stays)
        search.factors = founder.factors;
    search.converged |= settings->tolerance > 0 && search.misfit <= EXACT_FIT;
    search.reached_limit = !search.converged;
    return search;
}
