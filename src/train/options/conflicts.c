/* Options that are each valid, but not together, or not for this method or data. */
#include "postgres.h"

#include "core/fit/solve.h"
#include "train/options/table.h"

void refuse_together(const char *one, const char *other, const char *hint)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s cannot be used with %s", one, other), errhint("%s", hint));
}

static void check_applies(const OptionSpec *spec, const Options *options)
{
    if (!(spec->methods & BIT(options->method)))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"%s\" does not apply to method \"%s\"", spec->name,
                       method_names[options->method]),
                errhint("The view nnmf.options lists each option's methods."));
    if (!(spec->kinds & BIT(options->kind)))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"%s\" does not apply to %s data", spec->name,
                       kind_names[options->kind]),
                errhint("Leave it out."));
    if (spec->needs_labels && !options->labelled)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"%s\" does not apply to data without labels", spec->name),
                errhint("Give the source a column named \"label\" that is not all NULL."));
}

void options_check_given(const Options *options)
{
    for (int id = 0; id < N_OPTIONS; id++)
        if (option_is_given(options, id))
            check_applies(&option_specs[id], options);
}

void check_neighbors(int64 neighbors, MethodId method)
{
    if (neighbors == 0 && method != METHOD_CENTROID)
        refuse_together("\"neighbors\": 0", psprintf("method \"%s\"", method_names[method]),
                        "It picks the strongest centroid. Use at least 1, or the method centroid.");
}

void require_memory_execution(const Options *options, const char *function)
{
    if (options->execution == EXECUTION_SCAN)
        refuse_together("option \"execution\": \"scan\"", function,
                        "It holds the samples in memory. For a large table, use TABLESAMPLE.");
}

/* An option that is on, or a method. All zero is one that is off. */
typedef struct Choice {
    const char *key, *value;
} Choice;

static Choice option_if(bool is_on, const Options *options, OptionId id)
{
    const OptionSpec *spec = &option_specs[id];

    if (!is_on)
        return (Choice){0};
    return (Choice){
        spec->name,
        spec->choices ? spec->choices[*(const int *)((const char *)options + spec->offset)] : NULL};
}

static const char *describe(Choice choice)
{
    if (!choice.key)
        return psprintf("method \"%s\"", choice.value);
    return choice.value ? psprintf("option \"%s\": \"%s\"", choice.key, choice.value)
                        : psprintf("option \"%s\"", choice.key);
}

static void exclude(Choice one, Choice other, const char *hint)
{
    if ((one.key || one.value) && (other.key || other.value))
        refuse_together(describe(one), describe(other), hint);
}

static Choice first_penalty(const Options *options)
{
    if (options->l1_basis > 0)
        return option_if(true, options, OPTION_L1_BASIS);
    if (options->l1_scores > 0)
        return option_if(true, options, OPTION_L1_SCORES);
    return option_if(options->l2_scores > 0, options, OPTION_L2_SCORES);
}

static void check_execution(const Options *options, Choice kl, Choice missing)
{
    Choice scan = option_if(options->execution == EXECUTION_SCAN, options, OPTION_EXECUTION);
    bool can_scan = options->method == METHOD_HALS || options->method == METHOD_CENTROID;

    exclude(scan, (Choice){.value = can_scan ? NULL : method_names[options->method]},
            "Use hals or centroid.");
    exclude(scan, kl.key ? kl : missing, "Fit in memory, on a sample of the table if need be.");
    exclude(option_if(options->shard, options, OPTION_SHARD),
            option_if(!scan.key, options, OPTION_EXECUTION),
            "Add \"execution\": \"scan\", or set \"shard\" to null.");
}

void options_check_combination(const Options *options)
{
    Choice negatives = option_if(options->negatives == NEGATIVES_ALLOW, options, OPTION_NEGATIVES);
    Choice missing = option_if(options->missing != MISSING_ERROR, options, OPTION_MISSING);
    Choice weighting = option_if(options->weighting != WEIGHTING_NONE, options, OPTION_WEIGHTING);
    Choice ncw =
        option_if(options->sample_weighting == SAMPLES_NCW, options, OPTION_SAMPLE_WEIGHTING);
    Choice kl = option_if(options->loss == LOSS_KL, options, OPTION_LOSS);
    Choice rows = option_if(options->scheme == SCHEME_ROWS, options, OPTION_SCHEME);
    Choice nndsvd = option_if(options->init == START_NNDSVD, options, OPTION_INIT);
    Choice mu = {.value = options->method == METHOD_MU ? method_names[METHOD_MU] : NULL};
    Choice from_basis = {.value =
                             options->method == METHOD_NONE ? method_names[METHOD_NONE] : NULL};
    Choice penalty = first_penalty(options);

    check_neighbors(options->neighbors, options->method);
    check_execution(options, kl, missing);
    exclude(negatives, rows.key ? rows : mu,
            "Multiplicative updates need non-negative data. Use hals, or \"clip\".");
    exclude(negatives, ncw, "These weights need non-negative data. Use \"clip\".");
    exclude(negatives, kl, "The divergence needs non-negative data. Use \"clip\".");
    exclude(nndsvd, rows, "That scheme starts from random individuals only.");
    exclude(weighting, from_basis,
            "A known basis is used unweighted. Weight the values in the source.");
    exclude(missing, weighting.key ? weighting : ncw,
            "These weights depend on all of a sample's values. Weight the values in the source.");
    exclude(kl, missing.key ? missing : penalty, "Use the loss \"frobenius\".");
    exclude(kl.key ? kl : missing.key ? missing : penalty, rows, "Use the scheme \"components\".");
}
