/* The linear classifier against the conditions that its optimum must meet. */
#include "core/families/linear/linear.h"
#include "core/families/linear/scaling.h"
#include "harness.h"

#define N_SAMPLES 150
#define N_FEATURES 40
#define REGULARIZATION 2

typedef struct Problem {
    Matrix matrix;
    Targets targets;
    SolveSettings settings;
} Problem;

static Problem draw_problem(Runtime *runtime, int32_t n_labels, bool dense, bool with_sets)
{
    Factors factors = {draw_factor(runtime, N_FEATURES, 6, -1, 0.8),
                       draw_factor(runtime, N_SAMPLES, 6, 0, 0.5)};
    Problem problem = {matrix_of_product(runtime, &factors, dense, 0.3),
                       {n_labels, n_labels, ALLOCATE(runtime, int32_t, N_SAMPLES)},
                       {.tolerance = 1e-9, .max_iterations = 100000}};
    double *weights = ALLOCATE(runtime, double, N_SAMPLES);
    LabelSet *sets = ALLOCATE(runtime, LabelSet, n_labels);

    for (int32_t j = 0; j < N_SAMPLES; j++) {
        problem.targets.classes[j] = j % 11 == 0 ? NO_LABEL : (int32_t)draw(0, n_labels - 0.001);
        weights[j] = j % 7 == 0 ? 0 : draw(0.5, 3);
    }
    for (int32_t number = 0; number < n_labels; number++) {
        sets[number].members = ALLOCATE(runtime, int32_t, n_labels);
        for (int32_t label = 0; label < n_labels; label++)
            if (draw(0, 1) < 0.3)
                sets[number].members[sets[number].count++] = label;
    }
    problem.matrix.weights = weights;
    problem.targets.sets = with_sets ? sets : NULL;
    return problem;
}

static Fit fit_problem(Runtime *runtime, const Problem *problem)
{
    return linear_fit(runtime,
                      &(Fitting){&linear_family, &problem->matrix, .settings = problem->settings,
                                 .targets = problem->targets, .regularization = REGULARIZATION});
}

/* The largest derivative of one label's primal objective. Adds that objective to the total. */
static double largest_gradient(const Problem *problem, const Learned *learned, int label,
                               double *total)
{
    const Basis *basis = &learned->basis;
    const Linear *linear = learned->state;
    double gradient[N_FEATURES + 1], largest = 0;

    for (int32_t i = 0; i <= N_FEATURES; i++) {
        gradient[i] = i < N_FEATURES ? basis_weight(basis, i, label)
                                     : linear->intercepts[label] / INTERCEPT_VALUE;
        *total += gradient[i] * gradient[i] / 2;
    }
    for (int32_t j = 0; j < N_SAMPLES; j++) {
        const Sample *sample = &problem->matrix.samples[j];

        if (problem->targets.classes[j] == NO_LABEL || sample->count == 0)
            continue;

        double sign = label_set_has(target_labels(&problem->targets, j), label) ? 1 : -1;
        double cost = problem->matrix.weights[j] / REGULARIZATION;
        double margin = linear->intercepts[label];

        for (int32_t i = 0; i < sample->count; i++)
            margin +=
                sample_value(sample, i) * basis_weight(basis, sample_feature(sample, i), label);

        double slack = fmax(0, 1 - sign * margin);

        *total += cost * slack * slack;
        gradient[N_FEATURES] -= 2 * cost * slack * sign * INTERCEPT_VALUE;
        for (int32_t i = 0; i < sample->count; i++)
            gradient[sample_feature(sample, i)] -=
                2 * cost * slack * sign * sample_value(sample, i);
    }
    for (int32_t i = 0; i <= N_FEATURES; i++)
        largest = fmax(largest, fabs(gradient[i]));
    return largest;
}

static void test_optimum(int32_t n_labels, bool dense, bool with_sets)
{
    TestHost host, other_host;
    Runtime *runtime = host_begin(&host, 1);
    Problem problem = draw_problem(runtime, n_labels, dense, with_sets);
    Fit fit = fit_problem(runtime, &problem);
    Fit again = fit_problem(host_begin(&other_host, 3), &problem);
    double worst = 0, objective = 0;

    for (int label = 0; label < n_labels; label++)
        worst = fmax(worst, largest_gradient(&problem, &fit.learned, label, &objective));
    check(fit.converged && worst < 1e-6, "%d labels, dense %d, sets %d: the gradient is %.1e",
          n_labels, dense, with_sets, worst);
    check(fabs(fit.objective / objective - 1) < 1e-12, "the objective is that of the weights");
    check(factors_identical(&fit.learned.basis.values, &again.learned.basis.values) &&
              ((Linear *)fit.learned.state)->slope == ((Linear *)again.learned.state)->slope,
          "three threads give the same bits as one");

    problem.settings.tolerance = 0.001;
    fit = fit_problem(runtime, &problem);
    check(fit.learned.basis.stored == SINGLE && fabs(fit.objective / objective - 1) < 1e-4,
          "single precision gets as near");
    host_end(&other_host);
    host_end(&host);
}

/* With a decay of 0 nothing speaks for the old samples, so an update must find the new ones'
 * optimum. */
static void test_update(int32_t n_labels, bool dense, bool with_sets)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 2);
    Problem old = draw_problem(runtime, n_labels, dense, with_sets),
            problem = draw_problem(runtime, n_labels, dense, with_sets);
    Fit updated =
        linear_update(runtime, &(Updating){&problem.matrix, .targets = problem.targets,
                                           .earlier = fit_problem(runtime, &old).learned,
                                           .earlier_rank = n_labels, .max_iterations = 1000});
    double objective = 0, least = fit_problem(runtime, &problem).objective;

    for (int label = 0; label < n_labels; label++)
        (void)largest_gradient(&problem, &updated.learned, label, &objective);
    check(objective / least - 1 < 1e-3,
          "%d labels, dense %d, sets %d: an update ends %.1e above the optimum", n_labels, dense,
          with_sets, objective / least - 1);
    host_end(&host);
}

int main(void)
{
    test_optimum(2, true, false);
    test_optimum(19, false, false);
    test_optimum(9, false, true);
    test_update(2, true, false);
    test_update(9, false, true);
    return checks_done();
}
