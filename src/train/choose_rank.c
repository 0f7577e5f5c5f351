#include "postgres.h"

#include "train/choose_rank.h"
#include "train/inspection.h"
#include "train/options/conflicts.h"
#include "train/pipeline.h"
#include "train/warnings.h"
#include "util/names.h"
#include <float.h>

/* Plans the fits without labels, and refuses the options that a holdout cannot obey. */
static FitPlan plan_for_ranks(const Source *source, const FitArguments *arguments)
{
    FitPlan plan = plan_begin(source, arguments);
    const Options *options = &plan.options;
    const MethodSpec *named = arguments->method ? method_by_name(arguments->method) : NULL;

    if (named && !named->family->hold_out)
        refuse_together(psprintf("method \"%s\"", named->name), "choose_rank",
                        "Its rank is the number of labels. Use mixture or hals.");
    plan.layout.label.index = NO_COLUMN;
    plan_resolve(&source->job->runtime, &plan, *arguments, true);
    require_memory_execution(options, "choose_rank");
    if (is_mixed(&plan.layout.input))
        refuse_together("an embedding", "choose_rank",
                        "A mixture finds its rank if none is given.");
    if (option_is_given(options, OPTION_NEIGHBORS) || option_is_given(options, OPTION_METRIC))
        refuse_together("option \"neighbors\" or \"metric\"", "choose_rank",
                        "It does not use labels. To compare classifiers, use cross_validate.");
    if (options->seed_words.count > 0)
        refuse_together("option \"seed_words\"", "choose_rank", "Choose the rank without them.");
    require_fixed_components(options, NULL);
    if (options->scheme == SCHEME_ROWS)
        refuse_together("option \"scheme\": \"rows\"", "choose_rank",
                        "Use the scheme \"components\".");
    return plan;
}

int choose_rank(const Source *source, FitArguments arguments, const Ranks *ranks, RankTrial *trials)
{
    Runtime *runtime = &source->job->runtime;
    FitPlan plan = plan_for_ranks(source, &arguments);
    Dataset dataset = read_for_training(source, &plan.layout, &plan.options, 1);
    Training training = {source->job, plan.options, .dataset = dataset};
    bool reached_limit = false;
    double least_error = DBL_MAX;

    training_prepare(&training);
    level_samples(runtime, &training.dataset.matrix);
    training.summary = matrix_summarize(runtime, &training.dataset.matrix);

    Fitting fitting = training_fitting(&training, &training.options, &training.summary);
    Holdout holdout = fitting.family->hold_out(runtime, fitting.matrix, &fitting.settings);

    if (holdout.held_norm == 0 || holdout.summary.norm == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("there are too few values other than zero to hold a tenth of them out"),
                errhint("Use more data, or another seed."));
    /* The largest rank goes first, so that one that needs too much memory fails at once. */
    for (int t = ranks->count - 1; t >= 0; t--) {
        fitting.settings.rank = ranks->values[t];
        choose_l2_scores(&training.options, fitting.matrix, ranks->values[t]);
        fitting.settings.objective = training.options.rules.objective;
        if (plan.options.verbose)
            ereport(NOTICE, errmsg("nnmf: trying rank %d", ranks->values[t]));
        trials[t] = holdout_try(runtime, fitting.family, &holdout, &fitting.settings);
        reached_limit |= trials[t].reached_limit;
        least_error = Min(least_error, trials[t].error);
    }
    if (reached_limit)
        warn_of_iteration_limit(&training.options);
    if (least_error < 1)
        return best_trial(&holdout, trials, ranks->count);
    ereport(NOTICE,
            errmsg("no rank predicts the held-out entries better than %s do, so none is best",
                   holdout.baseline),
            errhint("%s", holdout.advice));
    return NOT_FOUND;
}
