/* A fit that sees the samples only through sums, in parts, against one that holds them. */
#include "core/fit/streaming.h"
#include "harness.h"

#define RANK 6
#define PARTS 3
#define MOST_PASSES 200

typedef struct Parts {
    Runtime *runtime;
    const Matrix *matrix;
    Scaling scaling;
    Sums total;
    int n_passes;
    double errors[MOST_PASSES]; /* of each pass's basis, by the obvious loops */
} Parts;

static const Sums *sum_parts(void *argument, const Basis *basis)
{
    Parts *parts = argument;
    Runtime *runtime = parts->runtime;
    Projector *projector = projector_create(runtime, basis, (Objective){0});
    Matrix part = *parts->matrix;
    Factor scores = project(runtime, projector, (ProjectionRequest){&part}).scores;

    parts->errors[parts->n_passes++] = naive_error(&part, &basis->values, &scores);
    part.n_samples /= PARTS;
    parts->total = sums_create(runtime, part.n_features, RANK);
    for (int i = 0; i < PARTS; i++, part.samples += part.n_samples) {
        Projection projection = project(runtime, projector, (ProjectionRequest){&part, true});
        Sums sums = sums_create(runtime, part.n_features, RANK);

        sums_add(runtime, &sums, &part, projector, &projection, parts->scaling);
        sums_merge(runtime, &parts->total, &sums);
    }
    return &parts->total;
}

static void test_from_random_start(bool dense)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 2);
    Factor planted = draw_factor(runtime, 80, RANK, 0, 0.7);
    Factors factors = {planted, draw_factor(runtime, 70 * PARTS, RANK, 0, 0.6)};
    Matrix matrix = matrix_of_product(runtime, &factors, dense, 0.05);
    MatrixSummary summary = matrix_summarize(runtime, &matrix);
    SolveSettings settings = {&hals_method, RANK, START_NNDSVD, 0, 1e-7, MOST_PASSES, 1};
    Fit held = fit_matrix(runtime, &matrix, &summary, &settings);
    Parts parts = {runtime, &matrix, {summary.largest}};
    Factor start = draw_factor(runtime, 80, RANK, 0, 0);
    Fit fit = fit_stream(runtime, &(Stream){sum_parts, &parts, parts.scaling},
                         basis_from_solver(runtime, &start), &settings);
    Projector *projector = projector_create(runtime, &fit.basis, (Objective){0});
    Factor scores = project(runtime, projector, (ProjectionRequest){&matrix}).scores;
    const char *kind = dense ? "dense" : "sparse";
    bool recovers = true, rose = false, records_best = parts.n_passes == fit.iterations;
    double best = INFINITY;

    for (int i = 0; i < parts.n_passes; i++) {
        bool rises = parts.errors[i] > best * (1 + 1e-9);

        recovers &= !(rose && rises);
        rose = rises;
        best = fmin(best, parts.errors[i]);
        records_best &= fabs(fit.objectives[i] / (best * best / 2) - 1) < 1e-8;
    }
    check(recovers, "%s: a pass that overshoots is followed by one that descends", kind);
    check(records_best, "%s: the history holds the best objective so far", kind);
    check(fit.converged, "%s: it converges", kind);
    check(fit.error <= 1.001 * held.error, "%s: to the error of a fit in memory", kind);
    check(worst_match(&planted, &fit.basis.values) > 0.99, "%s: and the planted basis", kind);
    check(fabs(fit.error / naive_error(&matrix, &fit.basis.values, &scores) - 1) < 1e-9,
          "%s: its error is that of the obvious loops", kind);
    host_end(&host);
}

int main(void)
{
    test_from_random_start(false);
    test_from_random_start(true);
    return checks_done();
}
