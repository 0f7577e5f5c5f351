/* A fit that sees the samples only through sums, in parts, against one that holds them. */
#include "core/families/factors/factors.h"
#include "harness.h"

#define RANK 6
#define PARTS 3
#define MOST_PASSES 200

typedef struct Parts {
    Stream stream;
    const Matrix *matrix;
    Sums total;
    int n_passes;
    double errors[MOST_PASSES]; /* of each pass's basis, by the obvious loops */
} Parts;

static const Sums *sum_parts(Stream *stream, Pass pass)
{
    Parts *parts = (Parts *)stream;
    Runtime *runtime = stream->runtime;
    Scorer *scorer = scorer_create(runtime, pass.learned, (Objective){0});
    Matrix part = *parts->matrix;
    Factor scores = score(runtime, scorer, (ProjectionRequest){&part}).values;

    parts->errors[parts->n_passes++] = naive_error(&part, &pass.learned->basis.values, &scores);
    part.n_samples /= PARTS;
    parts->total = sums_create(runtime, part.n_features, RANK);
    for (int i = 0; i < PARTS; i++, part.samples += part.n_samples) {
        Scores scored = score(runtime, scorer, (ProjectionRequest){&part, true});
        Sums sums = sums_create(runtime, part.n_features, RANK);

        pass.family->add(runtime, &sums, &part, &scored, &stream->summing);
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
    Fit held = factors_fit(runtime, &(Fitting){&hals_family, &matrix, &summary, settings});
    Parts parts = {{runtime, .summing = {summary.largest}, .pass = sum_parts}, &matrix};
    Factor start = draw_factor(runtime, 80, RANK, 0, 0);
    Fit fit = factors_descend_by_scan(runtime, &parts.stream, basis_from_solver(runtime, &start),
                                      &settings);
    Projector *projector = projector_create(runtime, &fit.learned.basis, (Objective){0});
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
    check(fit.converged, "%s: the passes converge", kind);
    check(fit.error <= 1.001 * held.error, "%s: the passes reach the error of a fit in memory",
          kind);
    check(worst_match(&planted, &fit.learned.basis.values) > 0.99,
          "%s: the passes find the planted basis", kind);
    check(fabs(fit.error / naive_error(&matrix, &fit.learned.basis.values, &scores) - 1) < 1e-9,
          "%s: the error is that of the obvious loops", kind);
    host_end(&host);
}

int main(void)
{
    test_from_random_start(false);
    test_from_random_start(true);
    return checks_done();
}
