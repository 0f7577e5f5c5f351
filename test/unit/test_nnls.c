/* NNLS against its optimality conditions, and against trying every passive set. */
#include "core/project/projector.h"
#include "harness.h"

typedef struct Problems {
    Factor weights; /* B */
    Matrix targets;
    Projector *projector;
    Factor x;
} Problems;

static Problems solve_all(Runtime *runtime, Factor weights, int count, double low, bool is_signed)
{
    Problems problems = {weights, {weights.count, count, true, ALLOCATE(runtime, Sample, count)}};
    Factor targets = draw_factor(runtime, count, weights.count, low, 0);
    Factor copy = factor_create(runtime, weights.count, weights.rank, DOUBLE);
    Basis *basis = ALLOCATE(runtime, Basis, 1);

    for (int j = 0; j < count; j++)
        problems.targets.samples[j] = (Sample){NULL, factor_row(&targets, j), weights.count};
    factor_assign(runtime, &copy, &weights);
    *basis = basis_from_weights(runtime, copy);
    problems.projector = projector_create(runtime, basis, (Objective){is_signed});
    problems.x =
        project(runtime, problems.projector, (ProjectionRequest){&problems.targets}).scores;
    return problems;
}

/* The worst breach of x ≥ 0, gradient ≥ 0 and x·gradient = 0, relative to ‖column‖·‖target‖. */
static double worst_breach(const Problems *problems, bool is_signed)
{
    const Factor *b = &problems->weights;
    double worst = 0;

    for (int j = 0; j < problems->x.count; j++) {
        const Sample *target = &problems->targets.samples[j];
        double gradient[MAX_RANK] = {0}, squares[MAX_RANK] = {0};

        for (int i = 0; i < b->count; i++) {
            double residual = -target->values[i];

            for (int c = 0; c < b->rank; c++)
                residual += factor_get(b, i, c) * factor_get(&problems->x, j, c);
            for (int c = 0; c < b->rank; c++) {
                gradient[c] += factor_get(b, i, c) * residual;
                squares[c] += pow(factor_get(b, i, c), 2);
            }
        }
        for (int c = 0; c < b->rank; c++) {
            double x = factor_get(&problems->x, j, c);
            double slope =
                squares[c] > 0 ? gradient[c] / sqrt(squares[c]) / sample_norm(target) : 0;

            if (!isfinite(x) || (x < 0 && !is_signed))
                return INFINITY;
            worst = fmax(worst, x > 0 || is_signed ? fabs(slope) : -slope);
        }
    }
    return worst;
}

static void test_optimality(Runtime *runtime)
{
    static const int ranks[] = {1, 2, 9, 30, 64, 65, 130};

    for (size_t k = 0; k < sizeof(ranks) / sizeof(*ranks); k++) {
        for (int low = -1; low <= 0; low++) {
            Factor weights = draw_factor(runtime, 3 * ranks[k] + 2, ranks[k], low, 0.1);
            Problems problems = solve_all(runtime, weights, 60, low, false);
            double breach = worst_breach(&problems, false);

            check(breach < 1e-9, "rank %d, entries from %d: optimal to %.1e", ranks[k], low,
                  breach);
        }
    }

    Problems unconstrained = solve_all(runtime, draw_factor(runtime, 50, 12, 0, 0), 40, -1, true);

    check(worst_breach(&unconstrained, true) < 1e-9, "least squares has a zero gradient");
}

#define SMALL_ROWS 5
#define SMALL_RANK 7

/* The residual of least squares on a subset by Gram-Schmidt, or infinity if it is not feasible. */
static double subset_residual(const Factor *b, const double *target, unsigned subset)
{
    long double q[SMALL_RANK + 1][SMALL_ROWS], r[SMALL_RANK + 1][SMALL_RANK + 1], x[SMALL_RANK];
    int n = 0;

    for (int c = 0; c <= SMALL_RANK; c++) {
        long double squares = 0;

        if (c < SMALL_RANK && !(subset >> c & 1))
            continue;
        for (int i = 0; i < SMALL_ROWS; i++)
            q[n][i] = c < SMALL_RANK ? factor_get(b, i, c) : target[i];
        for (int p = 0; p < n; p++) {
            r[p][n] = 0;
            for (int i = 0; i < SMALL_ROWS; i++)
                r[p][n] += q[p][i] * q[n][i];
            for (int i = 0; i < SMALL_ROWS; i++)
                q[n][i] -= r[p][n] * q[p][i];
        }
        for (int i = 0; i < SMALL_ROWS; i++)
            squares += q[n][i] * q[n][i];
        r[n][n] = sqrtl(squares);
        if (c == SMALL_RANK)
            break;
        if (r[n][n] < 1e-6)
            return INFINITY;
        for (int i = 0; i < SMALL_ROWS; i++)
            q[n][i] /= r[n][n];
        n++;
    }
    for (int p = n - 1; p >= 0; p--) {
        x[p] = r[p][n];
        for (int later = p + 1; later < n; later++)
            x[p] -= r[p][later] * x[later];
        x[p] /= r[p][p];
        if (x[p] < 0)
            return INFINITY;
    }
    return (double)r[n][n];
}

/* More columns than rows, with one a multiple of another, one a sum, and sometimes one zero. */
static double excess_on_singular(Runtime *runtime, int trial, double perturbation)
{
    double low = trial % 2 ? -1 : 0, worst = 0;
    Factor b = draw_factor(runtime, SMALL_ROWS, SMALL_RANK, low, 0.2);

    for (int i = 0; i < SMALL_ROWS; i++) {
        factor_set(&b, i, 2, 3 * factor_get(&b, i, 0) + perturbation * draw(0, 1));
        factor_set(&b, i, 4, factor_get(&b, i, 1) + factor_get(&b, i, 6));
        factor_set(&b, i, 5, factor_get(&b, i, 5) * (trial % 3 > 0));
    }

    Problems problems = solve_all(runtime, b, 6, low, false);

    for (int j = 0; j < problems.x.count; j++) {
        Matrix one = {SMALL_ROWS, 1, true, &problems.targets.samples[j]};
        Factor x = {factor_row(&problems.x, j), 1, SMALL_RANK, problems.x.stride, DOUBLE};
        double least = INFINITY;

        for (unsigned subset = 0; subset < 1U << SMALL_RANK; subset++)
            least = fmin(least, subset_residual(&b, one.samples->values, subset));
        worst = fmax(worst, naive_error(&one, &b, &x) - least);
    }
    return worst_breach(&problems, false) < 1e-6 ? worst : INFINITY;
}

static void test_singular(void)
{
    static const double perturbations[] = {0, 1e-13, 1e-9, 1e-7};

    for (size_t p = 0; p < sizeof(perturbations) / sizeof(*perturbations); p++) {
        double worst = 0;

        for (int trial = 0; trial < 120; trial++) {
            TestHost host;

            worst = fmax(worst, excess_on_singular(host_begin(&host, 1), trial, perturbations[p]));
            host_end(&host);
        }
        check(worst < 1e-9 + 10 * perturbations[p],
              "columns %.0e from dependent: the residual is within %.1e of the least",
              perturbations[p], worst);
    }
}

static void test_wide(Runtime *runtime)
{
    for (int low = -1; low <= 0; low++) {
        Problems problems =
            solve_all(runtime, draw_factor(runtime, 30, 90, low, 0), 50, low, false);
        double breach = worst_breach(&problems, false);

        check(breach < 1e-9, "90 columns of 30 rows, from %d: optimal to %.1e", low, breach);
    }
}

static void test_independence(Runtime *runtime)
{
    Problems problems = solve_all(runtime, draw_factor(runtime, 40, 6, 0, 0.3), 300, 0, false);
    Factor guess = draw_factor(runtime, 300, 6, 0, 0.5);
    Factor guessed =
        project(runtime, problems.projector, (ProjectionRequest){&problems.targets, false, &guess})
            .scores;
    bool same = true;

    for (int j = 0; j < problems.x.count; j++) {
        Matrix one = {40, 1, true, &problems.targets.samples[j]};
        Projection alone = project(runtime, problems.projector, (ProjectionRequest){&one});

        for (int c = 0; c < 6; c++)
            same &= factor_get(&alone.scores, 0, c) == factor_get(&problems.x, j, c);
        projection_release(runtime, &alone);
    }
    check(same, "a problem has the same bits alone as in a group");
    check(factors_identical(&guessed, &problems.x), "a wrong guess leads to the same solution");
}

int main(void)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 2);

    test_optimality(runtime);
    test_singular();
    test_wide(runtime);
    test_independence(runtime);
    host_end(&host);
    return checks_done();
}
