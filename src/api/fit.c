/* fit, refit, from_basis, factorize and nnls. */
#include "postgres.h"

#include "miscadmin.h"

#include "api/call.h"
#include "api/workarounds/workarounds.h"
#include "input/numbers.h"
#include "input/tidy.h"
#include "model/format.h"
#include "train/options/conflicts.h"
#include "train/pipeline.h"
#include "util/names.h"

SQL_FUNCTION(nnmf_fit)
{
    FitArguments arguments = fit_arguments(fcinfo, 1);
    Source *source = source_argument(job, fcinfo, 0);
    FitPlan plan = plan_fit(source, &arguments);

    return new_model_result(fcinfo, fit_source(source, &plan, NULL));
}

SQL_FUNCTION(nnmf_refit)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    Lineage lineage = {model_unpacked(model_argument(job, fcinfo, 0, SECTION(SUMMARY)))};
    FitArguments arguments = arguments_of_model(lineage.earlier.model);

    if (!PG_ARGISNULL(2)) {
        arguments.has_rank = true;
        arguments.rank = PG_GETARG_INT32(2);
    }
    arguments.options = options_merge(arguments.options, jsonb_argument(fcinfo, 3));

    Source *source = source_argument(job, fcinfo, 1);
    FitPlan plan = plan_fit(source, &arguments);

    return new_model_result(fcinfo, fit_source(source, &plan, &lineage));
}

SQL_FUNCTION(nnmf_from_basis)
{
    Source *source = source_argument(job, fcinfo, 0);
    FitPlan plan = plan_given_basis(source, jsonb_argument(fcinfo, 1));

    /* The option is for the samples to come. A basis must be known in full. */
    Options for_basis = plan.options;

    for_basis.rules.missing = MISSING_ERROR;

    Model model = train(&(Training){
        job, plan.options, .dataset = read_for_training(source, &plan.layout, &for_basis, 1)});

    return new_model_result(fcinfo, PointerGetDatum(model_encode(&job->runtime, &model)));
}

static Shape matrix_shape(const ArrayType *array)
{
    if (ARR_NDIM(array) != 2)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("array \"a\" must have 2 dimensions, not %d", ARR_NDIM(array)),
                errhint("Write a matrix row by row: ARRAY[[1,2],[3,4]]."));
    return array_shape(array);
}

/* The columns of a matrix as samples, whose ids are the column numbers. */
static Dataset columns_as_dataset(Runtime *runtime, ArrayType *array)
{
    Shape shape = matrix_shape(array);
    int64 m = shape.lengths[0], n = shape.lengths[1];
    double *by_row = ALLOCATE(runtime, double, m *n), *by_column = ALLOCATE(runtime, double, m *n);
    char(*digits)[12] = runtime->allocate(runtime, n, sizeof(*digits));
    Dataset dataset = {
        .matrix = {(int32)m, (int32)n, true, ALLOCATE(runtime, Sample, n)},
        .shape = {1, {(int32)m}},
        .ids = ALLOCATE(runtime, const char *, n),
    };

    array_to_doubles(array, by_row);

    for (int32 j = 0; j < n; j++) {
        (void)pg_ltoa(j + 1, digits[j]);
        dataset.ids[j] = digits[j];
        dataset.matrix.samples[j] = (Sample){.values = by_column + j * m, .count = (int32)m};
        for (int64 i = 0; i < m; i++)
            by_column[j * m + i] = by_row[i * n + j];
        CHECK_FOR_INTERRUPTS();
    }

    RELEASE(runtime, by_row);
    return dataset;
}

static Datum factor_rows(OpenModel *open, const Matrix *matrix, FunctionCallInfo fcinfo)
{
    const Basis *basis = model_unpacked(open).basis;
    Factor scores = model_score(open, matrix, false).values;
    Rows rows = rows_begin(open->job, fcinfo);

    for (int32 i = 0; i < matrix->n_features; i++)
        for (int c = 0; c < scores.rank; c++)
            ADD_ROW(&rows, text_cell("W"), int_cell(i + 1), int_cell(c + 1),
                    float_cell(basis_weight(basis, i, c)));
    for (int c = 0; c < scores.rank; c++)
        for (int32 j = 0; j < matrix->n_samples; j++)
            ADD_ROW(&rows, text_cell("H"), int_cell(c + 1), int_cell(j + 1),
                    float_cell(factor_get(&scores, j, c)));
    return rows_end(&rows);
}

SQL_FUNCTION(nnmf_factorize)
{
    if (PG_ARGISNULL(0))
        return no_rows(job, fcinfo);

    FitArguments arguments = fit_arguments(fcinfo, 1);
    FitPlan plan = {options_parse(arguments.options), layout_of_array()};

    plan_resolve(&job->runtime, &plan, arguments, false);

    Options options = plan.options;

    if (options.rules.sample_weight)
        refuse_together("option \"sample_weight\"", "factorize",
                        "An array has no column of weights. Use nnmf.fit().");

    require_memory_execution(&options, "factorize");
    if (options.weighting != WEIGHTING_NONE)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"weighting\" does not apply to factorize"),
                errhint("It factorizes the array as written. Use nnmf.fit() to weight data."));
    progress_begin(&job->progress, options.verbose);

    Training training = {job, options,
                         .dataset = columns_as_dataset(&job->runtime, PG_GETARG_ARRAYTYPE_P(0))};

    progress_samples(&job->progress, training.dataset.matrix.n_samples);
    dataset_tidy(&job->runtime, &training.dataset, &options.rules);
    return factor_rows(model_open_trained(job, train(&training)), &training.dataset.matrix, fcinfo);
}

SQL_FUNCTION(nnmf_nnls)
{
    Runtime *runtime = &job->runtime;
    ArrayType *a = PG_GETARG_ARRAYTYPE_P(0), *b = PG_GETARG_ARRAYTYPE_P(1);
    Shape shape = matrix_shape(a), target_shape = array_shape(b);
    int32 m = shape.lengths[0];
    int rank = shape.lengths[1];

    if (target_shape.n_dimensions != 1 || target_shape.lengths[0] != m)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("array \"a\" has %d rows, but \"b\" has %s values", m,
                       target_shape.n_dimensions > 0 ? describe_shape(&target_shape) : "no"),
                errhint("Give b as a flat array with one value for each row of a."));
    if (rank > MAX_RANK)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("array \"a\" can have at most %d columns, not %d", MAX_RANK, rank),
                errhint("Solve for fewer unknowns."));

    Factor given = {.values = finite_elements(runtime, a, "a"),
                    .count = m,
                    .rank = rank,
                    .stride = rank,
                    .precision = DOUBLE};
    Factor weights = factor_create(runtime, m, rank, DOUBLE);
    Sample target = {.values = finite_elements(runtime, b, "b"), .count = m};

    factor_assign(runtime, &weights, &given);

    Basis basis = basis_from_weights(runtime, weights);
    Projection solution = project(runtime, projector_create(runtime, &basis, (Objective){0}),
                                  (ProjectionRequest){&(Matrix){m, 1, true, &target}});

    return doubles_to_array(solution.scores.values, 1, &rank);
}
