#include "postgres.h"

#include "api/call.h"
#include "input/text/stemmer.h"
#include "train/arguments.h"
#include "train/solving.h"

FitArguments fit_arguments(FunctionCallInfo fcinfo, int first)
{
    return (FitArguments){
        .has_rank = !PG_ARGISNULL(first),
        .rank = PG_ARGISNULL(first) ? 0 : PG_GETARG_INT32(first),
        .method = text_argument(fcinfo, first + 1),
        .options = jsonb_argument(fcinfo, first + 2),
    };
}

FitArguments arguments_of_model(const Model *model)
{
    return (FitArguments){
        .has_rank = model->method != METHOD_CENTROID,
        .rank = model->rank,
        .method = method_names[model_is_fitted(model) ? model->method : METHOD_HALS],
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

void check_rank_argument(const FitArguments *arguments, MethodId method)
{
    if (method == METHOD_CENTROID && arguments->has_rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("method \"centroid\" takes no rank"),
                errhint("It has one component for each label. Leave the rank out."));
    if (method != METHOD_CENTROID && !arguments->has_rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("method \"%s\" needs a rank", method_names[method]),
                errhint("Give the number of components, for example rank => 10."));
    if (arguments->has_rank && arguments->rank < 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("rank must be at least 1, not %d", arguments->rank),
                errhint("The rank is the number of components."));
    if (arguments->has_rank)
        check_rank_limit(arguments->rank);
}

void qualify_language(Options *options)
{
    if (option_is_given(options, OPTION_LANGUAGE))
        options->language = language_qualify(options->language);
}

Options resolve_fit(const FitArguments *arguments, Kind kind, bool has_label_column)
{
    MethodId usual = has_label_column && !arguments->has_rank ? METHOD_CENTROID : METHOD_HALS;
    MethodId method = arguments->method ? method_by_name(arguments->method) : usual;
    Options options = options_resolve(arguments->options, method, kind, has_label_column);

    check_rank_argument(arguments, method);
    if (method == METHOD_CENTROID && !has_label_column)
        refuse_no_labels("method \"centroid\"");
    qualify_language(&options);
    return options;
}

Layout layout_for_fit(const Source *source, const FitArguments *arguments)
{
    const char *shard = options_shard(arguments->options);
    bool found = !shard;

    for (int i = 0; !found && i < source->columns->natts; i++)
        found = strcmp(NameStr(TupleDescAttr(source->columns, i)->attname), shard) == 0;
    if (!found)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("source has no column \"%s\" for the option \"shard\"", shard),
                errhint("Add the partition or distribution key to its columns."));
    return layout_of(source->columns, shard);
}

Options resolve_for_layout(const FitArguments *arguments, const Layout *layout)
{
    Options options = resolve_fit(arguments, layout->kind, layout->label.index != NO_COLUMN);

    if (options.shard && layout->form == FORM_TERMS)
        refuse_together("option \"shard\"", "a term table",
                        "Its rows are summed in one process. Store each sample as one jsonb "
                        "object, as jsonb_object_agg() makes.");
    return options;
}
