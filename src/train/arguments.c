#include "postgres.h"

#include "input/text/configuration.h"
#include "score/voters.h"
#include "train/arguments.h"
#include "util/names.h"
#include "util/utf8.h"

FitArguments arguments_of_model(const Model *model)
{
    return (FitArguments){
        .has_rank = !model->labels.of_components,
        .rank = model->rank,
        .method = model->fitted ? model->method : default_method(false)->name,
        .options = parse_stored_json(model->given_options),
    };
}

void refuse_no_labels(const char *what_needs_them)
{
    ereport(
        ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
        errmsg("%s needs labels, but the source has no label that is not NULL", what_needs_them),
        errhint("Name the class column \"label\": SELECT id, body, queue AS label FROM tickets. "
                "To fit without labels, give a rank."));
}

void check_rank_limit(int64 rank)
{
    if (rank > MAX_RANK)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("a model can have at most %d components, not " INT64_FORMAT, MAX_RANK, rank),
                errhint("Use fewer components. The methods centroid and linear have one for each "
                        "label; with a rank, labels are not limited."));
}

void check_rank_argument(const FitArguments *arguments, const MethodSpec *method)
{
    if (method->rank == RANK_OF_LABELS && arguments->has_rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("method \"%s\" takes no rank", method->name),
                errhint("It has one component for each label. Leave the rank out."));
    if (method->rank == RANK_GIVEN && !arguments->has_rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("method \"%s\" needs a rank", method->name),
                errhint("Give the number of components, for example rank => 10."));
    if (arguments->has_rank && arguments->rank < 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("rank must be at least 1, not %d", arguments->rank),
                errhint("The rank is the number of components."));
    if (arguments->has_rank)
        check_rank_limit(arguments->rank);
}

void resolve_language(Runtime *runtime, Options *options)
{
    if (option_is_given(options, OPTION_LANGUAGE))
        configuration_resolve(runtime, &options->rules.text);
}

FitArguments with_default_rank(FitArguments arguments)
{
    int32 n_topics = options_parse(arguments.options).seed_words.count;
    bool takes_rank = !arguments.method || method_by_name(arguments.method)->rank == RANK_GIVEN;

    if (!arguments.has_rank && n_topics > 0 && takes_rank) {
        arguments.has_rank = true;
        arguments.rank = n_topics;
    }
    return arguments;
}

Options resolve_fit(Runtime *runtime, const FitArguments *given, Kind kind, bool has_label_column)
{
    FitArguments arguments = with_default_rank(*given);
    const MethodSpec *method = arguments.method
                                   ? method_by_name(arguments.method)
                                   : default_method(has_label_column && !arguments.has_rank);
    Options options = options_resolve(arguments.options, method, kind, has_label_column);

    check_rank_argument(&arguments, method);
    if (method->rank == RANK_OF_LABELS && !has_label_column)
        refuse_no_labels(psprintf("method \"%s\"", method->name));
    if (option_is_given(&options, OPTION_DECAY))
        refuse_together("option \"decay\"", "a whole fit",
                        "It is for nnmf.update() and nnmf.update_model().");
    if (options.seed_words.count > arguments.rank)
        refuse_together(psprintf("rank %d", arguments.rank),
                        psprintf("%d names in the option \"seed_words\"", options.seed_words.count),
                        "Each name is a component. Raise the rank.");
    resolve_language(runtime, &options);
    return options;
}

static void require_column(const Source *source, const char *name, const char *option,
                           const char *hint)
{
    if (name && SPI_fnumber(source->columns, from_utf8(name)) <= 0)
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("source has no column \"%s\" for the option \"%s\"", from_utf8(name), option),
            errhint("%s", hint));
}

Layout layout_for_fit(const Source *source, const FitArguments *arguments)
{
    Rules rules = options_parse(arguments->options).rules;

    require_column(source, rules.shard, "shard",
                   "Add the partition or distribution key to its columns.");
    require_column(source, rules.sample_weight, "sample_weight",
                   "Add the weights to its columns, under that name.");

    Layout layout = layout_of(source->columns, &rules);

    check_weight_column(&layout);
    return layout;
}

bool has_label_sets(const Options *options, const Layout *layout)
{
    bool has_sets = options->method->by_margins && label_is_array(layout);

    if (has_sets)
        check_neighbors_of_sets(options->rules.neighbors);
    return has_sets;
}

Options resolve_for_layout(Runtime *runtime, const FitArguments *arguments, const Layout *layout)
{
    Options options =
        resolve_fit(runtime, arguments, layout->kind, layout->label.index != NO_COLUMN);

    (void)has_label_sets(&options, layout);
    if (options.rules.shard && layout->form == FORM_TERMS)
        refuse_together("option \"shard\"", "a term table",
                        "Its rows are summed in one process. Store each sample as one jsonb "
                        "object, as jsonb_object_agg() makes.");
    return options;
}
