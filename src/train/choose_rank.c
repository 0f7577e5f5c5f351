#include "postgres.h"

#include "core/families/mixture/holdout.h"
#include "core/solve/ncw.h"
#include "train/choose_rank.h"
#include "train/options/conflicts.h"
#include "train/training.h"
#include "train/warnings.h"
#include "util/names.h"
#include <float.h>

static Options resolve_for_ranks(Runtime *runtime, const FitArguments *arguments, Kind kind)
{
    if (arguments->method && method_by_name(arguments->method)->rank == RANK_OF_LABELS)
        refuse_together(psprintf("method \"%s\"", method_by_name(arguments->method)->name),
                        "choose_rank", "Its rank is the number of labels. Use mixture or hals.");

    Options options = resolve_fit(runtime, arguments, kind, true);

    require_memory_execution(&options, "choose_rank");
    if (option_is_given(&options, OPTION_NEIGHBORS) || option_is_given(&options, OPTION_METRIC))
        refuse_together("option \"neighbors\" or \"metric\"", "choose_rank",
                        "It does not use labels. To compare classifiers, use cross_validate.");
    if (options.seed_words.count > 0)
        refuse_together("option \"seed_words\"", "choose_rank", "Choose the rank without them.");
    require_fixed_components(&options, NULL, 0);
    if (options.scheme == SCHEME_ROWS)
        refuse_together("option \"scheme\": \"rows\"", "choose_rank",
                        "Use the scheme \"components\".");
    return options;
}

static Holdout hold_out(Runtime *runtime, Matrix *matrix, const Options *options)
{
    const double *divisors =
        options->method->mixes
            ? NULL
            : sample_divisors(runtime, matrix, options->sample_weighting == SAMPLES_NCW,
                              options->rules.objective.loss);

    if (divisors)
        *matrix = matrix_divided(runtime, matrix, divisors);

    Holdout holdout = (options->method->mixes ? holdout_of_words : holdout_create)(
        runtime, matrix, (uint64)options->seed);

    if (holdout.held_norm == 0 || holdout.summary.norm == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("there are too few values other than zero to hold a tenth of them out"),
                errhint("Use more data, or another seed."));
    return holdout;
}

static void warn_of_no_gain(const Options *options)
{
    if (options->method->mixes)
        ereport(
            WARNING,
            errmsg("no rank foresees the held-out entries better than their overall rates do, so "
                   "\"best\" means little"),
            errhint("The samples are too few or too short. Go by stability, and read the topics."));
    else
        ereport(WARNING,
                errmsg("no rank predicts the held-out entries better than zeros do, so \"best\" "
                       "means little"),
                errhint("Short texts and other very sparse data are like this. Use method => "
                        "'mixture', which is judged by held-out words."));
}

int choose_rank(const Source *source, FitArguments arguments, const Ranks *ranks, RankTrial *trials)
{
    Runtime *runtime = &source->job->runtime;
    Layout layout = layout_for_fit(source, &arguments);
    Training training = {source->job, resolve_for_ranks(runtime, &arguments, layout.kind),
                         arguments.rank};
    const Options *options = &training.options;
    bool reached_limit = false;
    double least_error = DBL_MAX;

    layout.label.index = NO_COLUMN;
    training.dataset = read_for_training(source, &layout, options, 1);
    memory_prepare(&training);
    (void)settled_rank(&training);

    Holdout holdout = hold_out(runtime, &training.dataset.matrix, options);

    /* The largest rank goes first, so that one that needs too much memory fails at once. */
    for (int t = ranks->count - 1; t >= 0; t--) {
        SolveSettings settings = solve_settings(options, ranks->values[t], NULL);

        if (options->verbose)
            ereport(NOTICE, errmsg("nnmf: trying rank %d", ranks->values[t]));
        trials[t] = (options->method->mixes ? holdout_try_mixture : holdout_try)(runtime, &holdout,
                                                                                 &settings);
        reached_limit |= trials[t].reached_limit;
        least_error = Min(least_error, trials[t].error);
    }
    if (reached_limit)
        warn_of_iteration_limit(options);
    if (least_error >= 1)
        warn_of_no_gain(options);
    return best_trial(&holdout, trials, ranks->count);
}
