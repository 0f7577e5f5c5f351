/* Each genetic operator does its job. */
#include "core/genetic/population.h"
#include "core/genetic/schemes.h"
#include "core/solve/surgery.h"
#include "harness.h"

#define RANK 4
#define FEATURES_PER_PART 10
#define N_SAMPLES 200
#define TRIALS 40

typedef struct Planted {
    Runtime *runtime;
    Factors truth;
    Matrix matrix;
    MatrixSummary summary;
    Workload workload;
} Planted;

/* Each sample is one of four parts, which share no feature. */
static void plant(Planted *planted, Runtime *runtime)
{
    Factors *truth = &planted->truth;

    planted->runtime = runtime;
    truth->basis = factor_create(runtime, RANK * FEATURES_PER_PART, RANK, DOUBLE);
    truth->scores = factor_create(runtime, N_SAMPLES, RANK, DOUBLE);
    for (int i = 0; i < truth->basis.count; i++)
        factor_set(&truth->basis, i, i / FEATURES_PER_PART, i == 0 ? 1 : draw(0.3, 1));
    for (int j = 0; j < N_SAMPLES; j++)
        factor_set(&truth->scores, j, j % RANK, j == 0 ? 1 : draw(0.5, 1));
    planted->matrix = matrix_of_product(runtime, truth, false, 0);
    planted->summary = matrix_summarize(runtime, &planted->matrix);
    planted->workload = (Workload){runtime, &planted->matrix, &planted->summary, .rank = RANK};
    workload_operand(&planted->workload, DOUBLE);
}

/* The truth in another order, with a faint random component in place of one part. */
static Factors lacking(const Planted *planted, int part, const int *order)
{
    Factors factors = factors_copy(planted->runtime, &planted->truth);

    for (int i = 0; i < factors.basis.count; i++)
        factor_set(&factors.basis, i, part, draw(0, 0.1));
    for (int j = 0; j < N_SAMPLES; j++)
        factor_set(&factors.scores, j, part, draw(0, 1e-3));
    factor_reorder(planted->runtime, &factors.basis, order);
    factor_reorder(planted->runtime, &factors.scores, order);
    return factors;
}

static const int same_order[RANK] = {0, 1, 2, 3}, other_order[RANK] = {2, 3, 1, 0};

static void test_components(Planted *planted)
{
    Factors parent = lacking(planted, 0, same_order), other = lacking(planted, 1, other_order);
    int crossed_whole = 0, mutated_whole = 0;
    double worth[RANK];

    components_worth(&planted->workload, &parent, worth);
    check(worth[0] < 1e-6 && fmin(worth[1], fmin(worth[2], worth[3])) > 0.1,
          "the faint component is the one to spare");

    for (Random seed = 0; seed < TRIALS; seed++) {
        Factors crossed = factors_copy(planted->runtime, &parent),
                mutated = factors_copy(planted->runtime, &parent);

        cross_components(&planted->workload, &crossed, &other, seed);
        crossed_whole += factors_squared_error(&planted->workload, &crossed) < 1e-12;
        mutate_components(&planted->workload, &mutated, seed);
        mutated_whole += worst_match(&planted->truth.basis, &mutated.basis) > 0.999;
    }
    check(worst_match(&planted->truth.basis, &parent.basis) < 0.8 &&
              worst_match(&planted->truth.basis, &other.basis) < 0.8,
          "each parent lacks a planted component");
    check(crossed_whole > TRIALS / 2, "crossover gives a child with both in %d of %d trials",
          crossed_whole, TRIALS);
    check(mutated_whole > TRIALS / 4,
          "mutation finds the missing component in the residuals in %d of %d", mutated_whole,
          TRIALS);

    Factors twin = factors_copy(planted->runtime, &parent);

    check(!cross_components(&planted->workload, &twin, &parent, 0) &&
              factors_identical(&twin.basis, &parent.basis),
          "a twin has nothing to offer");
}

/* Counts the rows of scores that are those of the truth times this factor. */
static int rows_at(const Planted *planted, const Factor *scores, double factor)
{
    int count = 0;

    for (int j = 0; j < N_SAMPLES; j++)
        count += factor_get(scores, j, j % RANK) ==
                 factor * factor_get(&planted->truth.scores, j, j % RANK);
    return count;
}

static void test_rows(const Planted *planted)
{
    Factors child = factors_copy(planted->runtime, &planted->truth),
            other = factors_copy(planted->runtime, &child);
    int mutated = 0;

    factor_scale(planted->runtime, &other.scores, (double[]){2, 2, 2, 2});
    factor_reorder(planted->runtime, &other.basis, other_order);
    factor_reorder(planted->runtime, &other.scores, other_order);
    cross_rows(planted->runtime, &child, &other, 1);

    int own = rows_at(planted, &child.scores, 1), taken = rows_at(planted, &child.scores, 2);

    check(own + taken == N_SAMPLES && own > 70 && taken > 70,
          "rows come from both parents: %d and %d", own, taken);
    check(factors_identical(&child.basis, &planted->truth.basis),
          "crossover of rows matches the components of the parents first");

    for (Random seed = 0; seed < TRIALS; seed++) {
        child = factors_copy(planted->runtime, &planted->truth);
        mutate_rows(&child, seed);
        mutated += N_SAMPLES - rows_at(planted, &child.scores, 1);
    }
    check(mutated > 50 && mutated < 110, "mutation changes about 1%% of the rows: %d of 8000",
          mutated);
}

static void test_selection(Planted *planted)
{
    static const double errors[] = {0.5, 0.9, 0.1, 0.7, 0.3, 0.8, 0.2, 0.6};
    SolveSettings settings = {.population = 4};
    Population population = population_create(&planted->workload, &settings);
    int chosen[4] = {0}, in_order = 0;

    for (; population.count < 8; population.count++)
        population.members[population.count].misfit = errors[population.count];
    population_select_survivors(&population);
    check(population.count == 4 && population.members[0].misfit == 0.1 &&
              population.members[3].misfit == 0.5,
          "the best survive");

    for (Random seed = 0; seed < 2000; seed++) {
        int parents[2];

        population_choose_parents(&population, 4, seed, parents);
        chosen[parents[0]]++;
        chosen[parents[1]]++;
        in_order += parents[0] < parents[1];
    }
    check(in_order == 2000 && chosen[0] > chosen[1] && chosen[1] > chosen[2] &&
              chosen[2] > chosen[3] && chosen[3] > 0,
          "fitter members breed more often, and never with themselves");
}

int main(void)
{
    TestHost host;
    Planted planted;

    plant(&planted, host_begin(&host, 2));
    test_components(&planted);
    test_rows(&planted);
    test_selection(&planted);
    host_end(&host);
    return checks_done();
}
