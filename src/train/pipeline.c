#include "postgres.h"

#include "model/format.h"
#include "train/examples.h"
#include "train/training.h"
#include "train/warnings.h"

/* Enough to learn new words. More would share out what an edit has merged or dropped. */
#define STEPS_AFTER_EDIT 2

const Subject fitted_subject = {"model that was just fitted",
                                "Try other options, and report this."};

void require_rows(int64 n_samples)
{
    if (n_samples == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("source returned no rows"),
                errhint("Run the query by itself, as the same role, to see why."));
}

void require_samples(const Options *options, int64 n_samples)
{
    if (n_samples < options->min_samples)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("source has " INT64_FORMAT " samples, but min_samples is " INT64_FORMAT,
                       n_samples, options->min_samples),
                errhint("Check that its tables are fully loaded, or lower the option."));
}

SolveSettings training_settings(const Training *training)
{
    SolveSettings settings = solve_settings(&training->options, training->rank, &training->earlier);

    settings.steering = training->guidance.steering;
    if (training->keeps_edit)
        settings.max_iterations = STEPS_AFTER_EDIT;
    return settings;
}

void require_weight(double total_weight)
{
    if (total_weight == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("every sample has the sample_weight 0"),
                errhint("Give the samples to learn from a weight above 0."));
}

void require_nonzeros(int64 n_nonzeros)
{
    if (n_nonzeros == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("no features are left to fit"),
                errdetail("Every sample is NULL, empty or all zero."),
                errhint("Check that the source returns values other than zero."));
}

static void check_rank(int64 n_samples, int32 n_features, int rank)
{
    int32 largest = (int32)Min(n_features, n_samples);

    if (rank > largest)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("rank %d is too high for this data: the largest valid rank is %d", rank,
                       largest),
                errdetail("There are " INT64_FORMAT " samples and, after pruning, %d features.",
                          n_samples, n_features),
                errhint("The rank can be at most the smaller of the two."));
}

int settled_rank(const Training *training)
{
    const MethodSpec *method = training->options.method;
    const Dataset *dataset = &training->dataset;

    if (method->rank == RANK_GIVEN) {
        check_rank(training->options.n_samples, dataset->matrix.n_features, training->rank);
        return training->rank;
    }

    int32 rank = method->rank == RANK_OF_LABELS ? dataset->n_labels : dataset->matrix.n_samples;

    if (rank == 0)
        refuse_no_labels(psprintf("method \"%s\"", method->name));
    check_rank_limit(rank);
    return rank;
}

static PackedBasis largest_packing(int32 n_rows, int rank, Precision precision)
{
    return (PackedBasis){.value_bytes = (int32)real_size(precision),
                         .n_values = (int64)n_rows * rank};
}

/* All of a model that is known before solving, with the largest sizes that the rest can have. */
static Model outline_model(Runtime *runtime, const Training *training)
{
    const Dataset *dataset = &training->dataset;
    const Options *options = &training->options;
    RankSource source = options->method->rank;
    int rank = training->rank;
    bool is_single = source == RANK_GIVEN || (options->method->by_margins && training->weights.idf);
    Model model = {
        .method = options->method->name,
        .fitted = options->method != &given_basis,
        .kind = dataset->kind,
        .rank = rank,
        .n_features = dataset->matrix.n_features,
        .shape = dataset->shape,
        .options = options_to_json(options, PG_UINT64_MAX),
        .given_options = options_to_json(options, options->given),
        .fit.iterations = (int32)options->max_iterations,
        .rules = options->rules,
        .component_names = ALLOCATE(runtime, const char *, rank),
        .feature_names = dataset->feature_names,
        .displays = dataset->displays,
        .idf = training->weights.idf,
        .sample_counts = options->method != &given_basis ? training->weights.counts : NULL,
        .total_weight = training->weights.total_weight,
        .waiting = training->weights.waiting,
        .labels = outline_labels(runtime, dataset, options->rules.neighbors > 0),
        .basis = largest_packing(dataset->matrix.n_features, rank, is_single ? SINGLE : DOUBLE),
    };

    model.labels.example_scores = largest_packing(model.labels.n_examples, rank, DOUBLE);
    model.labels.of_components = source == RANK_OF_LABELS ? ALLOCATE(runtime, int32, rank) : NULL;
    for (int c = 0; source != RANK_GIVEN && c < rank; c++) {
        model.component_names[c] =
            source == RANK_OF_LABELS ? dataset->label_names[c] : dataset->ids[c];
        if (model.labels.of_components)
            model.labels.of_components[c] = c;
    }
    return model;
}

static FitFacts facts_of(const Training *training, const Fit *fit)
{

    require_finite_scores(&(Factor){.values = fit->shares, .count = 1, .stride = training->rank});
    warn_of_fit(training, fit);
    return (FitFacts){
        .n_samples = training->options.n_samples,
        .n_empty_samples = training->summary.n_empty_samples,
        .n_nonzeros = training->summary.n_nonzeros,
        .objective = fit->objective,
        .error = fit->error,
        .relative_error = isnan(fit->error) ? NAN : fit->error / training->summary.norm,
        .converged = fit->converged,
        .iterations = fit->iterations,
        .objectives = fit->objectives,
        .shares = fit->shares,
    };
}

Model train(Training *training)
{
    Runtime *runtime = &training->job->runtime;
    const MethodSpec *method = training->options.method;
    bool scans = training->options.execution == EXECUTION_SCAN;

    require_fixed_components(&training->options, training->lineage, training->rank);
    (scans ? scan_prepare : memory_prepare)(training);
    training->rank = settled_rank(training);

    Model model = outline_model(runtime, training);

    model_check_size(runtime, &model);

    bool inherits = lineage_applies(training->lineage, &model);
    const Unpacked *earlier = inherits ? &training->lineage->earlier : NULL;
    Guidance *guidance = &training->guidance;

    training->keeps_edit = earlier && model_is_edited(earlier->model) &&
                           earlier->model->rank == model.rank &&
                           !option_is_given(&training->options, OPTION_MAX_ITERATIONS);
    *guidance = guide_fit(training->job, &training->options, earlier, &model, training->is_quiet);
    if (earlier && method->rank == RANK_GIVEN)
        training->earlier = inherited_basis(runtime, *earlier, &model, guidance->origins,
                                            guidance->steering.count, &training->masses);

    Fit fit = (scans ? method->fit_by_scan : method->fit)(training);

    factor_release(runtime, &training->earlier);
    model.fit = model.fitted ? facts_of(training, &fit) : (FitFacts){0};
    if (earlier)
        inherit_numbers(runtime, *earlier, &model, &fit.basis, guidance->origins,
                        guidance->steering.count);
    if (model.labels.n_examples > 0)
        score_examples(runtime, &training->dataset, &fit.basis, &model);
    if (scans)
        scan_tell_of_examples(training, &model);
    model.basis = basis_pack(runtime, &fit.basis);
    factor_release(runtime, &fit.basis.values);
    model_check(runtime, &model, &fitted_subject);
    return model;
}

Datum fit_source(const Source *source, const FitArguments *arguments, const Lineage *lineage)
{
    Layout layout = layout_for_fit(source, arguments);
    Training training = {.job = source->job,
                         .options = resolve_for_layout(&source->job->runtime, arguments, &layout),
                         .rank = with_default_rank(*arguments).rank,
                         .lineage = lineage,
                         .source = source,
                         .layout = &layout};

    if (training.options.execution == EXECUTION_MEMORY)
        training.dataset = read_for_training(source, &layout, &training.options, 1);

    Model model = train(&training);

    return PointerGetDatum(model_encode(&source->job->runtime, &model));
}
