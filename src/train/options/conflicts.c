#include "postgres.h"

#include "score/voters.h"
#include "train/options/conflicts.h"
#include "train/options/table.h"
#include "util/names.h"

static const char *methods_that_take(const OptionSpec *spec)
{
    const char **names = palloc0(sizeof(char *) * (n_methods + 1)), **next = names;

    for (int i = 0; i < n_methods; i++)
        if (method_takes(&methods[i], spec))
            *next++ = methods[i].name;
    return list_choices(names);
}

static void check_applies(OptionId id, const Options *options)
{
    const OptionSpec *spec = &option_specs[id];

    if (!method_takes(options->method, spec))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"%s\" does not apply to method \"%s\"", spec->name,
                       options->method->name),
                errhint("The methods that take it are %s.", methods_that_take(spec)));
    if (!input_takes(&options->rules.input, spec))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"%s\" does not apply to %s data", spec->name,
                       input_kind_name(&options->rules.input)),
                errhint("Leave it out."));
}

void options_check_given(const Options *options)
{
    for (int id = 0; id < N_OPTIONS; id++)
        if (option_is_given(options, id))
            check_applies(id, options);
    if (options->execution == EXECUTION_SCAN && !options->labelled &&
        option_is_given(options, OPTION_NEIGHBORS) && options->rules.neighbors > 0)
        refuse_together("option \"execution\": \"scan\"", "\"neighbors\" without labels",
                        "A model cannot hold all rows of such a table. Store nnmf.project() of "
                        "each with pgvector.");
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
    return (Choice){spec->name,
                    spec->choices ? spec->choices[*(int32 *)option_field(options, id)] : NULL};
}

static Choice method_if(bool is_on, const Options *options)
{
    return (Choice){.value = is_on ? options->method->name : NULL};
}

static const char *describe(Choice choice)
{
    if (!choice.key)
        return psprintf("method \"%s\"", choice.value);
    return choice.value ? psprintf("option \"%s\": \"%s\"", choice.key, choice.value)
                        : psprintf("option \"%s\"", choice.key);
}

/* Refuses two choices if both are on. */
static void exclude(Choice one, Choice other, const char *hint)
{
    if ((one.key || one.value) && (other.key || other.value))
        refuse_together(describe(one), describe(other), hint);
}

static Choice first_penalty(const Options *options)
{
    if (options->rules.objective.l1_basis > 0)
        return option_if(true, options, OPTION_L1_BASIS);
    if (options->rules.objective.l1_scores > 0)
        return option_if(true, options, OPTION_L1_SCORES);
    return option_if(options->rules.objective.l2_scores > 0, options, OPTION_L2_SCORES);
}

static void check_execution(const Options *options, Choice kl, Choice missing)
{
    Choice scan = option_if(options->execution == EXECUTION_SCAN, options, OPTION_EXECUTION);

    exclude(scan, method_if(!options->method->family->fit_by_scan, options),
            psprintf("Use %s, or fit in memory on a sample: "
                     "SELECT ... FROM tickets TABLESAMPLE BERNOULLI (1) REPEATABLE (0).",
                     METHODS_WITH(fit_by_scan)));

    exclude(scan, kl.key ? kl : missing, "Fit in memory, on a sample of the table if need be.");
    exclude(option_if(options->rules.shard, options, OPTION_SHARD),
            option_if(!scan.key, options, OPTION_EXECUTION),
            "Add \"execution\": \"scan\", or set \"shard\" to null.");
}

void options_check_combination(const Options *options)
{
    Choice negatives =
        option_if(options->rules.negatives == NEGATIVES_ALLOW, options, OPTION_NEGATIVES);
    Choice missing = option_if(options->rules.missing != MISSING_ERROR, options, OPTION_MISSING);
    Choice weighting = option_if(options->weighting != WEIGHTING_NONE, options, OPTION_WEIGHTING);
    Choice ncw =
        option_if(options->sample_weighting == SAMPLES_NCW, options, OPTION_SAMPLE_WEIGHTING);
    Choice kl = option_if(options->rules.objective.loss == LOSS_KL, options, OPTION_LOSS);
    Choice rows = option_if(options->scheme == SCHEME_ROWS, options, OPTION_SCHEME);
    Choice nndsvd = option_if(options->init == START_NNDSVD, options, OPTION_INIT);
    const Family *family = options->method->family;
    const Method *solver = options->method->solvers[0];
    Choice multiplicative = method_if(solver && solver->multiplies, options);
    Choice penalty = first_penalty(options);

    if (options->labelled)
        check_neighbors(options->rules.neighbors, options->method);
    check_execution(options, kl, missing);
    exclude(negatives, method_if(family->needs_non_negative, options),
            "A mixture needs non-negative data. Use hals, or \"clip\".");
    exclude(negatives, rows.key ? rows : multiplicative,
            "Multiplicative updates need non-negative data. Use hals, or \"clip\".");
    exclude(negatives, ncw, "These weights need non-negative data. Use \"clip\".");
    exclude(negatives, kl, "The divergence needs non-negative data. Use \"clip\".");
    exclude(nndsvd, rows, "That scheme starts from random individuals only.");
    if (options->weighting == WEIGHTING_SCALE && !is_dense(&options->rules.input))
        refuse_together(describe(weighting),
                        psprintf("%s data", input_kind_name(&options->rules.input)),
                        "It is for number columns and arrays. Use \"tfidf\".");
    if (options->weighting == WEIGHTING_NONE && is_mixed(&options->rules.input))
        refuse_together(
            "option \"weighting\": \"none\"", "columns of several kinds",
            "Their weights go by that of a text. Use \"tfidf\", or leave the option out.");
    exclude(weighting, method_if(family->rank == RANK_OF_SAMPLES, options),
            "A known basis is used unweighted. Weight the values in the source.");
    exclude(missing, weighting.key ? weighting : ncw,
            "These weights depend on all of a sample's values. Weight the values in the source.");
    exclude(kl, missing.key ? missing : penalty, "Use the loss \"frobenius\".");
    exclude(kl.key ? kl : missing.key ? missing : penalty, rows, "Use the scheme \"components\".");
}
