/* What every method promises, on sparse and on dense data. */
#include "core/families/factors/factors.h"
#include "core/linalg/gram.h"
#include "core/linalg/svd.h"
#include "core/project/projector.h"
#include "harness.h"

static const struct {
    const char *name;
    const Method *method;
} methods[] = {{"hals", &hals_method},
               {"anls", &anls_method},
               {"mu", &mu_method},
               {"onmf_l", &onmf_l_method},
               {"onmf_r", &onmf_r_method}};

#define RANK 5

static SolveSettings settings_for(const Method *method)
{
    return (SolveSettings){method,
                           RANK,
                           method == &hals_method ? START_NNDSVD : START_RANDOM,
                           .tolerance = 1e-5,
                           .max_iterations = 60,
                           .restarts = 1,
                           .objective = {method->signed_scores}};
}

static Fit fit_with(Runtime *runtime, const Matrix *matrix, SolveSettings settings)
{
    MatrixSummary summary = matrix_summarize(runtime, matrix);

    return factors_fit(runtime, &(Fitting){&factors_family, matrix, &summary, settings});
}

static Factors plant(Runtime *runtime, int32_t m, int32_t n)
{
    Factor basis = draw_factor(runtime, m, RANK, 0, 0.7);

    return (Factors){basis, draw_factor(runtime, n, RANK, 0, 0.6)};
}

/* A's squared singular values, smallest first, from LAPACK and the obvious AAᵀ. */
static double *squared_singular_values(Runtime *runtime, const Matrix *dense)
{
    int64_t m = dense->n_features;
    double *outer = ALLOCATE(runtime, double, m *m), *squares = ALLOCATE(runtime, double, m);

    for (int32_t j = 0; j < dense->n_samples; j++)
        for (int64_t i = 0; i < m * m; i++)
            outer[i] += dense->samples[j].values[i / m] * dense->samples[j].values[i % m];
    runtime->blas->eigen(runtime, (int)m, outer, (int)m, squares);
    return squares;
}

static double svd_bound(Runtime *runtime, const Matrix *dense)
{
    const double *squares = squared_singular_values(runtime, dense);
    double tail = 0;

    for (int i = 0; i < dense->n_features - RANK; i++)
        tail += squares[i];
    return sqrt(tail);
}

static bool descends(const Fit *fit)
{
    for (int i = 1; i < fit->iterations; i++)
        if (!(fit->objectives[i] <= fit->objectives[i - 1] * (1 + 1e-4)))
            return false;
    return fit->objectives[fit->iterations - 1] < fit->objectives[0];
}

static bool is_well_formed(const Fit *fit, const Method *method)
{
    const Factor *basis = &fit->learned.basis.values;
    double total = 0;
    bool good = true;

    for (int c = 0; c < RANK; c++) {
        double squares = 0;

        for (int32_t i = 0; i < basis->count; i++) {
            double weight = basis_weight(&fit->learned.basis, i, c);

            squares += weight * weight;
            good &= weight == (float)weight && (weight >= 0 || method->signed_basis);
        }
        good &= fabs(squares - 1) < 1e-6 && (c == 0 || fit->shares[c] <= fit->shares[c - 1]);
        total += fit->shares[c];
    }
    return good && fabs(total - 1) < 1e-12;
}

static void test_properties(const char *name, const Method *method)
{
    TestHost host, serial_host;
    Runtime *runtime = host_begin(&host, 3), *serial = host_begin(&serial_host, 1);
    Factors planted = plant(runtime, 70, 1100);
    Matrix dense = matrix_of_product(runtime, &planted, true, 0.2);
    Matrix sparse = matrix_of_product(runtime, &planted, false, 0.2);
    double bound = svd_bound(runtime, &dense);
    Fit fits[2];

    for (int is_dense = 0; is_dense < 2; is_dense++) {
        const Matrix *matrix = is_dense ? &dense : &sparse;
        const char *kind = is_dense ? "dense" : "sparse";
        Fit fit = fits[is_dense] = fit_with(runtime, matrix, settings_for(method));
        Fit alone = fit_with(serial, matrix, settings_for(method));
        Projector *projector =
            projector_create(runtime, &fit.learned.basis, (Objective){method->signed_scores});
        Factor scores = project(runtime, projector, (ProjectionRequest){matrix}).scores;

        check(descends(&fit), "%s, %s: the objective falls", name, kind);
        check(is_well_formed(&fit, method), "%s, %s: unit components by share", name, kind);
        check(fabs(fit.error / naive_error(matrix, &fit.learned.basis.values, &scores) - 1) < 1e-9,
              "%s, %s: the error is that of the factors", name, kind);
        check(fit.error >= bound && fit.error < 1.1 * bound,
              "%s, %s: the error is %.4f times the SVD bound", name, kind, fit.error / bound);
        check(factors_identical(&fit.learned.basis.values, &alone.learned.basis.values) &&
                  fit.error == alone.error,
              "%s, %s: three threads give the bits of one", name, kind);
        basis_release(serial, &alone.learned.basis);
        RELEASE(serial, alone.shares);
        RELEASE(serial, alone.objectives);
        check(serial_host.used == 0, "%s, %s: all memory is released", name, kind);
    }
    check(worst_match(&fits[0].learned.basis.values, &fits[1].learned.basis.values) > 1 - 1e-5,
          "%s: sparse and dense data give the same basis", name);
    host_end(&host);
    host_end(&serial_host);
}

static void test_recovery(const char *name, const Method *method)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 2);
    Factors planted = plant(runtime, 60, 90);
    Matrix matrix = matrix_of_product(runtime, &planted, true, 0);
    SolveSettings settings = settings_for(method);

    settings.max_iterations = 2000;
    settings.restarts = 3;

    Fit fit = fit_with(runtime, &matrix, settings);

    check(fit.converged && fit.error < 1e-6 * matrix_summarize(runtime, &matrix).norm,
          "%s fits planted factors exactly, in %d iterations", name, fit.iterations);
    if (!method->signed_basis && !method->signed_scores)
        check(worst_match(&planted.basis, &fit.learned.basis.values) > 1 - 1e-6,
              "%s recovers the planted factors", name);
    host_end(&host);
}

/* One step from the same start, by the formulas in mu.c. */
static void test_mu_step(void)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 1);
    Factors planted = plant(runtime, 9, 11);
    Matrix matrix = matrix_of_product(runtime, &planted, true, 0.3);
    MatrixSummary summary = matrix_summarize(runtime, &matrix);
    Operand operand = operand_create(runtime, &matrix, &summary, DOUBLE);
    Solver solver = {runtime,
                     &mu_method,
                     &operand,
                     blocks_create(runtime, &operand, RANK),
                     start_random(runtime, &operand, RANK, 7),
                     .objective = &(Objective){0}};
    Factors expected = start_random(runtime, &operand, RANK, 7);

    for (Side side = SAMPLES, done = 0; done < 2; side = FEATURES, done++) {
        Factor *own = side == SAMPLES ? &expected.scores : &expected.basis;
        const Factor *other = side == SAMPLES ? &expected.basis : &expected.scores;

        for (int32_t item = 0; item < own->count; item++) {
            double above[RANK] = {0}, below[RANK] = {0};

            for (int32_t o = 0; o < other->count; o++) {
                double given = side == SAMPLES ? matrix.samples[item].values[o]
                                               : matrix.samples[o].values[item];
                double fitted = 0;

                for (int c = 0; c < RANK; c++)
                    fitted += factor_get(own, item, c) * factor_get(other, o, c);
                for (int c = 0; c < RANK; c++) {
                    above[c] += factor_get(other, o, c) * given;
                    below[c] += factor_get(other, o, c) * fitted;
                }
            }
            for (int c = 0; c < RANK; c++)
                factor_set(own, item, c,
                           above[c] > 0 ? factor_get(own, item, c) * above[c] / below[c] : 0);
        }
    }
    mu_method.begin(&solver);

    double error = sqrt(mu_method.step(&solver)) * summary.norm;

    check(worst_match(&expected.basis, &solver.factors.basis) > 1 - 1e-12 &&
              fabs(error / naive_error(&matrix, &expected.basis, &expected.scores) - 1) < 1e-10,
          "a step of mu equals the naive loop");
    host_end(&host);
}

static void test_svd(Precision precision)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 2);
    Factors planted = plant(runtime, 80, 700);
    Matrix matrix = matrix_of_product(runtime, &planted, true, 0.05);
    MatrixSummary summary = matrix_summarize(runtime, &matrix);
    Operand operand = operand_create(runtime, &matrix, &summary, precision);
    Factors svd = randomized_svd(runtime, &operand, RANK, 1);
    Factor left = gram_of(runtime, &svd.basis), right = gram_of(runtime, &svd.scores);
    const double *squares = squared_singular_values(runtime, &matrix);
    double worst = 0;

    for (int c = 0; c < RANK; c++) {
        worst += fabs(factor_get(&right, c, c) * pow(operand.unit, 2) / squares[79 - c] - 1);
        for (int d = 0; d < RANK; d++)
            worst += fabs(factor_get(&left, c, d) - (c == d));
    }
    check(worst < 1e-3, "the randomized SVD is within %.1e of LAPACK's", worst);
    host_end(&host);
}

static void test_sparse_memory(const char *name, const Method *method, Start start)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 2);
    const int32_t n = 50000;
    Matrix identity = {n, n, false, ALLOCATE(runtime, Sample, n)};
    Entry *entries = ALLOCATE(runtime, Entry, n);

    for (int32_t j = 0; j < n; j++) {
        entries[j] = (Entry){j, 1};
        identity.samples[j] = (Sample){.entries = &entries[j], .count = 1};
    }
    fit_with(runtime, &identity, (SolveSettings){method, 2, start, 0, 1e-4, 3, 1});
    check(host.peak < (size_t)600 * n, "%s from start %d takes %zu bytes per entry of the identity",
          name, start, host.peak / n);
    host_end(&host);
}

/* The sanitizers judge what is left behind. */
static void test_cancel(const char *name, const Method *method)
{
    static TestHost host;
    static int cancelled, tried;
    TestHost data_host;
    Runtime *data = host_begin(&data_host, 1);
    Factors planted = plant(data, 30, 600);
    Matrix matrix = matrix_of_product(data, &planted, false, 0.2);

    for (cancelled = tried = 0; tried < 25; tried++) {
        host_begin(&host, 2);
        host.cancel_at_poll = 1 + 2 * tried;
        if (setjmp(host.unwind) == 0)
            fit_with(&host.runtime, &matrix,
                     (SolveSettings){method, RANK, START_NNDSVD, 0, 0, 9, 1});
        else
            cancelled++;
        host_end(&host);
    }
    check(cancelled == tried, "%s unwinds from each of %d points", name, tried);
    host_end(&data_host);
}

/* At a rank that fills whole vectors, so that a write beside a row leaves the block. */
static void test_warm_start(const char *name, const Method *method, Loss loss)
{
    for (int dense = 0; dense <= 1; dense++) {
        TestHost host;
        Runtime *runtime = host_begin(&host, 2);
        Factors planted = {draw_factor(runtime, 90, 16, 0, 0.8),
                           draw_factor(runtime, 150, 16, 0, 0.8)};
        Matrix matrix = matrix_of_product(runtime, &planted, dense, 0.01);
        SolveSettings settings = settings_for(method);

        settings.rank = 16;
        settings.objective.loss = loss;
        settings.earlier = &planted.basis;

        Fit fit = fit_with(runtime, &matrix, settings);

        check(worst_match(&planted.basis, &fit.learned.basis.values) > 0.9,
              "%s, %s: a warm start stays near a good basis", name, dense ? "dense" : "sparse");
        host_end(&host);
    }
}

int main(void)
{
    for (size_t i = 0; i < sizeof(methods) / sizeof(*methods); i++) {
        test_properties(methods[i].name, methods[i].method);
        if (methods[i].method != &mu_method)
            test_recovery(methods[i].name, methods[i].method);
        test_sparse_memory(methods[i].name, methods[i].method, START_NNDSVD);
        test_sparse_memory(methods[i].name, methods[i].method, START_RANDOM);
        test_cancel(methods[i].name, methods[i].method);
        test_warm_start(methods[i].name, methods[i].method, LOSS_FROBENIUS);
    }
    test_warm_start("kl by descent", &kl_coordinate_method, LOSS_KL);
    test_warm_start("kl by mu", &kl_multiplicative_method, LOSS_KL);
    test_mu_step();
    test_svd(SINGLE);
    test_svd(DOUBLE);
    return checks_done();
}
