#include "postgres.h"

#include "miscadmin.h"

#include "core/methods/centroid.h"
#include "host/blas.h"
#include "input/faults.h"
#include "input/tidy.h"
#include "model/format.h"
#include "train/lineage.h"
#include "train/pipeline.h"
#include "util/utf8.h"

void require_rows(int64 n_samples)
{
    if (n_samples == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("source returned no rows"),
                errhint("Run the query by itself, as the same role, to see why."));
}

Dataset read_for_training(const Source *source, const Layout *layout, const Options *options)
{
    progress_begin(&source->job->progress, options->verbose);

    Dataset dataset = dataset_read(source, layout, options);

    require_rows(dataset.matrix.n_samples);
    dataset_tidy(&source->job->runtime, &dataset, options);
    return dataset;
}

static int settle_rank(const Dataset *dataset, int64 n_samples, MethodId method, int given)
{
    if (method != METHOD_NONE && method != METHOD_CENTROID) {
        check_rank(n_samples, dataset->matrix.n_features, given);
        return given;
    }

    int32 rank = method == METHOD_NONE ? dataset->matrix.n_samples : dataset->n_labels;

    if (rank == 0)
        refuse_no_labels("method \"centroid\"");
    check_rank_limit(rank);
    return rank;
}

static PackedBasis largest_packing(int32 n_rows, int rank, Precision precision)
{
    return (PackedBasis){.value_bytes = (int32)real_size(precision),
                         .n_values = (int64)n_rows * rank};
}

static Labels outline_labels(Runtime *runtime, const Dataset *dataset, const Options *options,
                             int rank)
{
    int32 room = options->labelled && options->neighbors > 0 ? dataset->matrix.n_samples : 0;
    Labels labels = {
        .n_names = dataset->n_labels,
        .names = dataset->label_names,
        .of_components = ALLOCATE(runtime, int32, rank),
        .example_ids = ALLOCATE(runtime, const char *, room),
        .of_examples = ALLOCATE(runtime, int32, room),
    };

    for (int c = 0; c < rank; c++)
        labels.of_components[c] = c;
    for (int32 j = 0; j < room; j++) {
        if (dataset->labels[j] != NO_LABEL) {
            labels.example_ids[labels.n_examples] = dataset->ids[j];
            labels.of_examples[labels.n_examples++] = dataset->labels[j];
        }
    }
    labels.example_scores = largest_packing(labels.n_examples, rank, DOUBLE);
    return labels;
}

/* All of a model that is known before solving, with the largest sizes that the rest can have. */
static Model outline_model(Runtime *runtime, const Dataset *dataset, const Options *options,
                           int rank)
{
    const char **given_names = options->method == METHOD_NONE       ? dataset->ids
                               : options->method == METHOD_CENTROID ? dataset->label_names
                                                                    : NULL;
    Model model = {
        .method = options->method,
        .kind = dataset->kind,
        .rank = rank,
        .n_features = dataset->matrix.n_features,
        .shape = dataset->shape,
        .options = to_utf8(options_to_json(options, PG_UINT64_MAX)),
        .given_options = to_utf8(options_to_json(options, options->given)),
        .fit.iterations = (int32)options->max_iterations,
        .component_names = ALLOCATE(runtime, const char *, rank),
        .feature_names = dataset->feature_names,
        .displays = dataset->displays,
        .labels = outline_labels(runtime, dataset, options, rank),
        .basis = largest_packing(dataset->matrix.n_features, rank, given_names ? DOUBLE : SINGLE),
    };

    if (given_names)
        memcpy(model.component_names, given_names, sizeof(char *) * rank);
    return model;
}

static Fit fit_dataset(Runtime *runtime, const Dataset *dataset, const MatrixSummary *summary,
                       const Options *options, int rank, const Factor *earlier)
{
    const Matrix *matrix = &dataset->matrix;

    if (options->method == METHOD_NONE)
        return (Fit){.basis = basis_from_samples(runtime, matrix)};
    if (options->method == METHOD_CENTROID)
        return fit_scores_only(runtime, matrix,
                               centroid_basis(runtime, matrix, dataset->labels, rank));
    runtime->blas = blas_acquire(runtime->workers);

    SolveSettings settings = solve_settings(options, rank, earlier);
    Fit fit = fit_matrix(runtime, matrix, summary, &settings);

    if (fit.reached_limit)
        warn_of_iteration_limit(options);
    return fit;
}

Projector *trained_projector(Runtime *runtime, const Trained *trained)
{
    return projector_create(runtime, &trained->basis, trained->objective);
}

/* A sample whose scores are all zero is near nothing, so it does not vote. */
static void drop_silent_examples(Labels *labels, Factor *scores)
{
    labels->n_examples = 0;
    for (int32 j = 0; j < scores->count; j++) {
        if (vector_norm(factor_row(scores, j), scores->rank) > 0) {
            memmove(factor_row(scores, labels->n_examples), factor_row(scores, j),
                    sizeof(double) * scores->rank);
            labels->example_ids[labels->n_examples] = labels->example_ids[j];
            labels->of_examples[labels->n_examples++] = labels->of_examples[j];
        }
        CHECK_FOR_INTERRUPTS();
    }
    scores->count = labels->n_examples;
}

/* Just as a new sample's are found, so that an example is at distance 0 from itself. */
static Factor project_examples(Runtime *runtime, const Dataset *dataset, Trained *trained)
{
    Matrix examples = dataset->matrix;
    Projector *projector = trained_projector(runtime, trained);

    examples.samples = ALLOCATE(runtime, Sample, trained->model.labels.n_examples);
    examples.n_samples = 0;
    if (examples.gaps)
        examples.gaps = ALLOCATE(runtime, Sample, trained->model.labels.n_examples);
    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        if (dataset->labels[j] == NO_LABEL)
            continue;
        if (examples.gaps)
            examples.gaps[examples.n_samples] = dataset->matrix.gaps[j];
        examples.samples[examples.n_samples++] = dataset->matrix.samples[j];
    }

    Factor scores = project_finitely(runtime, projector, (ProjectionRequest){&examples}).scores;

    drop_silent_examples(&trained->model.labels, &scores);
    RELEASE(runtime, examples.samples);
    projector_release(runtime, projector);
    return scores;
}

Trained trained_outline(Runtime *runtime, const Dataset *dataset, int64 n_samples,
                        const Options *options, Weights weights, int rank)
{
    Trained trained = {
        .model = outline_model(runtime, dataset, options,
                               settle_rank(dataset, n_samples, options->method, rank)),
        .weights = weights,
        .objective = options_objective(options),
    };

    trained.model.idf = weights.idf;
    model_check_size(runtime, &trained.model);
    return trained;
}

static bool inherits(const Lineage *lineage, const Model *model)
{
    return lineage && models_are_comparable(lineage->earlier.model, model);
}

Factor lineage_start(Runtime *runtime, const Lineage *lineage, const Model *model)
{
    if (lineage && !lineage->optional)
        require_comparable(lineage->earlier.model, model);
    return inherits(lineage, model) && model->method != METHOD_CENTROID
               ? inherited_basis(runtime, lineage->earlier, model)
               : (Factor){0};
}

static void warn_if_penalized_away(const Trained *trained, const Fit *fit)
{
    if (trained->objective.l1_scores > 0 && vector_norm(fit->shares, trained->model.rank) == 0)
        ereport(WARNING, errmsg("every sample scores zero, so every component is empty"),
                errhint("Lower l1_scores. A sample scores zero if its cosine with every component "
                        "is below it."));
}

void trained_finish(Runtime *runtime, Trained *trained, const Dataset *dataset, const Fit *fit,
                    int64 n_samples, const MatrixSummary *summary, const Lineage *lineage)
{
    trained->basis = fit->basis;
    trained->model.fit = (FitFacts){
        .n_samples = n_samples,
        .n_empty_samples = summary->n_empty_samples,
        .n_nonzeros = summary->n_nonzeros,
        .objective = fit->objective,
        .error = fit->error,
        .relative_error = fit->error / summary->norm,
        .converged = fit->converged,
        .iterations = fit->iterations,
        .objectives = fit->objectives,
        .shares = fit->shares,
    };
    if (model_is_fitted(&trained->model)) {
        require_finite_scores(
            &(Factor){fit->shares, 1, trained->model.rank, trained->model.rank, DOUBLE});
        warn_if_penalized_away(trained, fit);
    }
    if (inherits(lineage, &trained->model)) {
        runtime->blas = blas_acquire(runtime->workers);
        inherit_numbers(runtime, lineage->earlier, &trained->model, &trained->basis);
    }
    if (trained->model.labels.n_examples > 0)
        trained->example_scores = project_examples(runtime, dataset, trained);
}

Trained train(Job *job, Dataset *dataset, Options options, int rank, const Lineage *lineage)
{
    Runtime *runtime = &job->runtime;
    int32 n_samples = dataset->matrix.n_samples;

    options_settle(&options, n_samples, dataset->n_labels > 0);

    Weights weights = dataset_learn_weights(runtime, dataset, &options);
    MatrixSummary summary = summarize_nonzero(runtime, &dataset->matrix);
    Trained trained = trained_outline(runtime, dataset, n_samples, &options, weights, rank);
    Factor earlier = lineage_start(runtime, lineage, &trained.model);
    Fit fit = fit_dataset(runtime, dataset, &summary, &options, trained.model.rank,
                          earlier.values ? &earlier : NULL);

    factor_release(runtime, &earlier);
    trained_finish(runtime, &trained, dataset, &fit, n_samples, &summary, lineage);
    return trained;
}

Datum trained_value(Job *job, Trained *trained)
{
    Runtime *runtime = &job->runtime;

    trained->model.basis = basis_pack(runtime, &trained->basis);
    factor_release(runtime, &trained->basis.values);
    if (trained->model.labels.n_examples > 0) {
        Basis scores = basis_from_weights(runtime, trained->example_scores);

        trained->model.labels.example_scores = basis_pack(runtime, &scores);
        factor_release(runtime, &scores.values);
    }
    return PointerGetDatum(model_encode(runtime, &trained->model));
}
