#include "postgres.h"

#include "train/scan_start.h"

#include <math.h>

#include "core/data/random.h"
#include "core/families/mixture/mixture.h"
#include "core/linalg/gram.h"
#include "train/options/table.h"

static void report_nothing(Runtime *runtime, Phase phase, int iteration, double relative_error)
{
}

/* No pass could give an empty component a use, though samples that were not drawn may have one. */
static void fill_empty_components(Runtime *runtime, const Factor *basis, int64 seed)
{
    double norms[MAX_RANK];

    component_norms(runtime, basis, norms);
    for (int c = 0; c < basis->rank; c++) {
        for (int32 i = 0; norms[c] == 0 && i < basis->count; i++)
            factor_set(basis, i, c, pow(random_uniform(random_branch(seed, c), i), 4));
        runtime->poll(runtime);
    }
}

/* The start is a fit in memory, with the defaults of one wherever the given limits are for passes.
 */
static Options options_for_start(const Options *options)
{
    Options start = *options;

    start.execution = EXECUTION_MEMORY;
    start.given &=
        ~(BIT(OPTION_MAX_ITERATIONS) | (options->tolerance == 0 ? BIT(OPTION_TOLERANCE) : 0));
    options_fill_defaults(&start);
    return start;
}

static Basis start_factors(const Training *training, Runtime *runtime, const MatrixSummary *summary,
                           const SolveSettings *settings)
{
    const Matrix *matrix = &training->dataset.matrix;
    Factor fitted = summary->norm > 0 && matrix->n_samples >= training->rank
                        ? fit_matrix(runtime, matrix, summary, settings).basis.values
                        : factor_create(runtime, matrix->n_features, training->rank, DOUBLE);

    steering_restore(runtime, &settings->steering, &(Basis){fitted, (double[MAX_RANK]){0}});
    if (matrix->n_samples < training->options.n_samples || summary->norm == 0)
        fill_empty_components(runtime, &fitted, training->options.seed);
    return basis_from_solver(&training->job->runtime, &fitted);
}

/* The components' sizes become those that all samples would give them. */
static Basis start_mixture(const Training *training, Runtime *runtime, const MatrixSummary *summary,
                           const SolveSettings *settings)
{
    const Matrix *matrix = &training->dataset.matrix;
    Runtime *lasting = &training->job->runtime;
    Basis fitted = fit_mixture(runtime, matrix, summary, settings, training->masses).basis;
    Factor sums = factor_copy(lasting, &fitted.values);
    double sizes[MAX_RANK];

    for (int c = 0; c < training->rank; c++)
        sizes[c] = fitted.learned.sizes[c] *
                   (training->weights.total_weight / matrix_total_weight(matrix));
    factor_scale(lasting, &sums, fitted.scales);
    factor_scale(lasting, &sums, sizes);
    return mixture_of_sums(lasting, sums, sizes, 1, fitted.decision, &settings->steering);
}

Basis scan_start(const Training *training, bool as_mixture)
{
    Job *part = job_create_part(training->job);
    Runtime *runtime = &part->runtime;
    Options options = options_for_start(&training->options);
    SolveSettings settings = solve_settings(&options, training->rank, &training->earlier);
    MatrixSummary summary = matrix_summarize(runtime, &training->dataset.matrix);

    settings.steering = training->guidance.steering;
    if (training->keeps_edit)
        settings.max_iterations = 1;
    runtime->report(runtime, PHASE_STARTING, 0, NAN);
    runtime->report = report_nothing;

    Basis start =
        (as_mixture ? start_mixture : start_factors)(training, runtime, &summary, &settings);

    job_delete(part);
    return start;
}
