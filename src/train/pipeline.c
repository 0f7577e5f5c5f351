#include "postgres.h"

#include "model/format.h"
#include "train/emerged.h"
#include "train/examples.h"
#include "train/finishing.h"
#include "train/inspection.h"
#include "train/pipeline.h"
#include "train/ranks.h"
#include "train/titling.h"
#include "train/warnings.h"

static const BackEnd *back_end_of(const Training *training)
{
    return training->options.execution == EXECUTION_SCAN ? &scan_back_end : &memory_back_end;
}

void training_prepare(Training *training)
{
    plan_rank(&training->options, training->lineage);
    require_fixed_components(&training->options, training->lineage);
    back_end_of(training)->prepare(training);
    settle_rank(training);
}

/* The size that packed weights have if none of them is zero. */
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
    const Family *family = options->method->family;
    int rank = options->rank;
    Model model = {
        .method = options->method,
        .fitted = family->rank != RANK_OF_SAMPLES,
        .rank = rank,
        .options = options_to_json(options, PG_UINT64_MAX),
        .given_options = options_to_json(options, options->given),
        .fit.iterations = (int32)options->max_iterations,
        .rules = options->rules,
        .source_size = training->source_size,
        .n_dropped = count_dropped(options, training->lineage),
        .found = training->found,
        .components = ALLOCATE(runtime, Component, rank),
        .labels = outline_labels(runtime, dataset, options->rules.neighbors > 0,
                                 option_is_given(options, OPTION_NEIGHBORS)),
        .basis = largest_packing(dataset->matrix.n_features, rank,
                                 family->precision[training->weights.idf != NULL]),
    };

    set_features(&model, dataset, &training->weights);
    model.labels.example_scores = largest_packing(model.labels.n_examples, rank, DOUBLE);
    model.labels.of_components =
        family->rank == RANK_OF_LABELS ? ALLOCATE(runtime, int32, rank) : NULL;
    for (int c = 0; family->rank != RANK_GIVEN && c < rank; c++) {
        model.components[c].name = model.fitted ? dataset->label_names[c] : dataset->ids[c];
        if (model.labels.of_components)
            model.labels.of_components[c] = c;
    }
    return model;
}

static FitFacts facts_of(const Training *training, const Fit *fit)
{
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
    };
}

/* Sets what the fit takes from seed words and from the earlier model, which may be NULL. */
static void prepare_start(Training *training, const Unpacked *earlier, Model *model)
{
    Guidance *guidance = &training->guidance;

    training->keeps_edit = earlier && earlier->model->is_edited &&
                           earlier->model->rank == model->rank &&
                           !option_is_given(&training->options, OPTION_MAX_ITERATIONS);
    *guidance = guide_fit(training->job, &training->options, training->lineage, model);
    if (earlier && family_of(model)->rank == RANK_GIVEN)
        training->earlier =
            inherited_basis(&training->job->runtime, *earlier, model, guidance->origins,
                            guidance->steering.count, &training->masses);
    start_emerged(training);
}

Model train(Training *training)
{
    Runtime *runtime = &training->job->runtime;

    training_prepare(training);

    Model model = outline_model(runtime, training);

    model_check_size(runtime, &model);

    const Unpacked *earlier = training->lineage ? &training->lineage->earlier : NULL;

    if (earlier) {
        require_comparable(earlier->model, &model);
        model.ancestry = next_ancestry(runtime, earlier->model,
                                       training->lineage->is_refresh ? STEP_REFRESH : STEP_FIT);
    }

    if (model.fitted)
        warn_of_drowning(training);
    prepare_start(training, earlier, &model);

    Fit fit = back_end_of(training)->fit(training);

    factor_release(runtime, &training->earlier);
    shed_unused(training, &fit, &model);
    model.fit = model.fitted ? facts_of(training, &fit) : (FitFacts){0};
    if (model.fitted) {
        set_shares(&model, fit.shares);
        warn_of_fit(training, &fit);
    }
    /* New numbers would make the scores wrong. */
    if (earlier || model.labels.n_examples == 0)
        factor_release(runtime, &fit.scores);
    if (earlier)
        inherit_numbers(runtime, *earlier, &model, &fit.learned, training->guidance.origins,
                        training->guidance.steering.count);

    if (model.labels.n_examples > 0)
        score_examples(runtime, &training->dataset, &fit.learned, fit.scores, &model);
    tell_of_examples_left_out(training, &model);
    finish_model(runtime, &model, &fit.learned);
    title_components(training->job, &model, &training->dataset, training->texts);
    return model;
}

/* What the earlier fit found out from the data holds for the next, unless an option says otherwise.
 */
static void keep_findings(Options *options, const Layout *layout, const Model *earlier)
{
    Jsonb *given = parse_stored_json(earlier->given_options);

    if (!options->rules.text.language &&
        earlier->rules.text.reader >= FIRST_READER_TO_FIND_LANGUAGE &&
        has_text(&earlier->rules.input) && !json_string_member(given, "language"))
        options->rules.text.language = earlier->rules.text.language;
    /* Only a model that knows its source's size is from a release that chose a weighting. */
    if (weighting_is_open(layout, options) && earlier->source_size.n_filled > 0 &&
        inputs_are_alike(&layout->input, &earlier->rules.input) &&
        !json_string_member(given, "weighting"))
        choose_weighting(options, earlier->rules.input.items->weighting, false);
}

Datum fit_source(const Source *source, const FitPlan *plan, const Lineage *lineage)
{
    Layout layout = plan->layout;
    Training training = {source->job, plan->options, lineage, source, &layout};

    if (wants_titles(plan->options.method, &layout) && plan->options.execution == EXECUTION_MEMORY)
        layout.keeps_texts = KEEPS_SOME_STARTS;
    if (lineage)
        keep_findings(&training.options, &plan->layout, lineage->earlier.model);
    if (plan->options.execution == EXECUTION_MEMORY)
        training.dataset = read_for_training(source, &layout, &training.options, 1);

    Model model = train(&training);

    return PointerGetDatum(model_encode(&source->job->runtime, &model));
}
