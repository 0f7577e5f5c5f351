#include "postgres.h"

#include "input/mixed_layout.h"
#include "input/survey.h"
#include "input/text/configuration.h"
#include "score/voters.h"
#include "train/arguments.h"
#include "util/names.h"
#include "util/utf8.h"

FitArguments arguments_of_model(const Model *model)
{
    return (FitArguments){
        .has_rank = !model->labels.of_components && model->found.rank == 0,
        .rank = model->found.rank == 0 ? shown_rank(model) : 0,
        .method = (model->fitted ? model->method : default_method(FOR_FACTORS))->name,
        .options = parse_stored_json(model->given_options),
    };
}

void check_rank_argument(const FitArguments *arguments, const MethodSpec *method)
{
    if (method->family->rank == RANK_OF_LABELS && arguments->has_rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("method \"%s\" takes no rank", method->name),
                errhint("It has one component for each label. Leave the rank out."));
    if (method->family->rank == RANK_GIVEN && !arguments->has_rank && !method->family->find_rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("method \"%s\" needs a rank", method->name),
                errhint("Give the number of components, for example rank => 10, or let %s find it.",
                        METHODS_WITH(find_rank)));
    if (arguments->has_rank && arguments->rank < 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("rank must be at least 1, not %d", arguments->rank),
                errhint("The rank is the number of components."));
    if (arguments->has_rank)
        check_rank_limit(arguments->rank);
}

/* An option that names a column is an error if the source lacks that column. */
static void require_column(const Source *source, const char *name, const char *option,
                           const char *hint)
{
    if (name && SPI_fnumber(source->columns, from_utf8(name)) <= 0)
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("source has no column \"%s\" for the option \"%s\"", from_utf8(name), option),
            errhint("%s", hint));
}

FitPlan plan_begin(const Source *source, const FitArguments *arguments)
{
    FitPlan plan = {options_parse(arguments->options)};
    const Rules *rules = &plan.options.rules;

    require_column(source, rules->shard, "shard",
                   "Add the partition or distribution key to its columns.");
    require_column(source, rules->sample_weight, "sample_weight",
                   "Add the weights to its columns, under that name.");
    plan.layout = layout_of(source->columns, rules);
    check_weight_column(&plan.layout);
    if (plan.layout.blocks->form == FORM_ARRAY && arguments->method &&
        method_by_name(arguments->method)->family->has_topics &&
        !option_is_given(&plan.options, OPTION_NEGATIVES) && has_negatives(source, &plan.layout))
        make_embedding(&plan.layout);
    return plan;
}

/* Looks a given configuration up, and copies its dictionaries into the rules. */
static void resolve_language(Runtime *runtime, Options *options)
{
    if (option_is_given(options, OPTION_LANGUAGE))
        configuration_resolve(runtime, &options->rules.text);
}

/* Without a rank, each name in seed_words is one component. */
static void take_rank_of_seeds(FitArguments *arguments, const Options *options)
{
    if (!arguments->has_rank && options->seed_words.count > 0 &&
        (!arguments->method || method_by_name(arguments->method)->family->rank == RANK_GIVEN)) {
        arguments->has_rank = true;
        arguments->rank = options->seed_words.count;
    }
}

static Purpose purpose_of(const FitPlan *plan, const FitArguments *arguments, bool has_labels)
{
    const Options *options = &plan->options;

    if (is_mixed(&plan->layout.input))
        return has_labels && !arguments->has_rank ? FOR_ROUTER : FOR_TOPICS;
    if (arguments->has_rank)
        return FOR_FACTORS;
    if (!has_labels)
        return has_text(&plan->layout.input) ? FOR_TOPICS : FOR_FACTORS;
    return options->given & (BIT(OPTION_NEIGHBORS) | BIT(OPTION_METRIC)) ? FOR_NEIGHBORS
                                                                         : FOR_ROUTER;
}

static void require_kinds(const Layout *layout, const MethodSpec *method)
{
    StringInfo refused = makeStringInfo();
    bool only_embedding = true;

    for (int32 b = 1; b < layout->input.count; b++) {
        Kind kind = layout->input.items[b].kind;

        only_embedding &= kind == KIND_EMBEDDING;
        if (!family_takes(method->family, kind))
            appendStringInfo(refused, "%s\"%s\" (%s)", refused->len > 0 ? ", " : "",
                             layout->blocks[b].columns->name, describe_kind(kind));
    }
    if (refused->len > 0)
        ereport(
            ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("method \"%s\" cannot take these columns in a source of several kinds: %s",
                   method->name, refused->data),
            only_embedding
                ? errhint("The method mixture takes text with an embedding, and so does linear.")
                : errhint(
                      "Leave them out. The method linear takes any mix, given a column \"label\" "
                      "and no rank. A column of weights needs the option \"sample_weight\"."));
}

void plan_resolve(Runtime *runtime, FitPlan *plan, FitArguments arguments, bool has_labels)
{
    Options *options = &plan->options;

    options->lacks_rank = !arguments.has_rank;
    take_rank_of_seeds(&arguments, options);

    const MethodSpec *method = arguments.method
                                   ? method_by_name(arguments.method)
                                   : default_method(purpose_of(plan, &arguments, has_labels));

    require_kinds(&plan->layout, method);
    options_resolve(runtime, options, method, plan->layout.input, has_labels);
    check_rank_argument(&arguments, method);
    options->rank = arguments.has_rank ? arguments.rank : 0;
    if (method->family->rank == RANK_OF_LABELS && !has_labels)
        refuse_no_labels(psprintf("method \"%s\"", method->name));
    if (option_is_given(options, OPTION_DECAY))
        refuse_together("option \"decay\"", "a whole fit",
                        "It is for nnmf.update() and nnmf.update_model().");
    if (options->seed_words.count > options->rank)
        refuse_together(
            psprintf("rank %d", arguments.rank),
            psprintf("%d names in the option \"seed_words\"", options->seed_words.count),
            "Each name is a component. Raise the rank.");
    resolve_language(runtime, options);
    plan->layout.has_label_sets = method->family->has_label_sets && label_is_array(&plan->layout);
    if (method->family->rank == RANK_OF_LABELS && !method->family->has_label_sets)
        require_single_labels(&plan->layout, psprintf("method \"%s\"", method->name));
    if (plan->layout.has_label_sets)
        check_neighbors_of_sets(options->rules.neighbors);
}

FitPlan plan_fit(const Source *source, const FitArguments *arguments)
{
    FitPlan plan = plan_begin(source, arguments);

    plan_resolve(&source->job->runtime, &plan, *arguments, has_column(plan.layout.label));
    if (plan.options.rules.shard && is_term_table(&plan.layout))
        refuse_together("option \"shard\"", "a term table",
                        "Its rows are summed in one process. Store each sample as one jsonb "
                        "object, as jsonb_object_agg() makes.");
    return plan;
}

FitPlan plan_given_basis(const Source *source, Jsonb *options)
{
    Runtime *runtime = &source->job->runtime;
    Layout layout = layout_of(source->columns, NULL);
    FitPlan plan = {options_parse(options), layout};

    require_kinds(&layout, &given_basis);
    options_resolve(runtime, &plan.options, &given_basis, layout.input, has_column(layout.label));
    resolve_language(runtime, &plan.options);
    return plan;
}
