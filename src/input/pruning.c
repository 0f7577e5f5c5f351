#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "input/pruning.h"
#include "util/utf8.h"

/* A feature whose count has decayed to less than this goes. */
#define FORGOTTEN_COUNT 0.05

static void refuse_no_words(const DroppedWords *words, const char *language, Pruning pruning,
                            int64 rare, int32 common)
{
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("no words are left to fit"),
            errdetail("The documents had " INT64_FORMAT " stop words of language %s, " INT64_FORMAT
                      " words from stop_words, " INT64_FORMAT " numbers and " INT64_FORMAT
                      " overlong words. Of the " INT64_FORMAT
                      " distinct other words, min_df = " INT64_FORMAT " removed " INT64_FORMAT
                      ", and max_df = %g removed %d.",
                      words->stop_words, language, words->listed, words->numbers, words->too_long,
                      rare + common, pruning.min_df, rare, pruning.max_df, common),
            rare + common > 0 ? errhint("Lower min_df, or raise max_df.")
                              : errhint("Markup and URLs do not count as words. The language "
                                        "\"simple\" has no stop words."));
}

static void refuse_no_features(Pruning pruning, int32 absent, int32 rare, int32 common)
{
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("no features are left to fit"),
            errdetail("Of %d features, %d were always zero, min_df = " INT64_FORMAT
                      " removed %d, and max_df = %g removed %d.",
                      absent + rare + common, absent, pruning.min_df, rare, pruning.max_df, common),
            rare + common > 0 ? errhint("Lower min_df, or raise max_df.")
                              : errhint("Check that the source returns values other than zero."));
}

/* Features of fixed components and words of keep_words are never pruned. */
static bool is_kept(const Lexicon *keeper, const Dataset *dataset, Pruning pruning, int32 feature,
                    double count)
{
    return (pruning.standings && pruning.standings[feature] == STANDING_FIXED) ||
           (keeper && count > 0 && lexicon_always_keeps(keeper, dataset->feature_names[feature]));
}

static bool is_rare(Pruning pruning, int32 feature, double count)
{
    if (pruning.standings && pruning.standings[feature] == STANDING_LEARNED)
        return count < FORGOTTEN_COUNT;
    return pruning.min_df > 1 ? count < (double)pruning.min_df : count == 0;
}

/* The test divides, so that 29 of 100 samples is not above a max_df of 0.29. */
static bool is_common(Pruning pruning, double count, double total_weight)
{
    return pruning.max_df < 1 && count / total_weight > pruning.max_df;
}

/* Returns how each feature ranks for max_features, or 0 if it must go. */
static double *judge_features(Job *job, const Dataset *dataset, const Rules *rules, Pruning pruning,
                              const double *counts, double total_weight)
{
    int32 n_features = dataset->matrix.n_features, absent = 0, rare = 0, common = 0;
    const Lexicon *keeper =
        rules->text.keep_words.count > 0 ? lexicon_create(job, &rules->text, true) : NULL;
    double *merits = ALLOCATE(&job->runtime, double, n_features);

    for (int32 i = 0; i < n_features; i++) {
        if (is_kept(keeper, dataset, pruning, i, counts[i]))
            merits[i] = INFINITY;
        else if (is_rare(pruning, i, counts[i]))
            (*(counts[i] == 0 ? &absent : &rare))++;
        else if (is_common(pruning, counts[i], total_weight))
            common++;
        else
            merits[i] = counts[i];
        CHECK_FOR_INTERRUPTS();
    }
    if (absent + rare + common == n_features && has_text(&rules->input))
        refuse_no_words(&dataset->words, from_utf8(rules->text.language), pruning,
                        rare + dataset->words.rare, common);
    if (absent + rare + common == n_features)
        refuse_no_features(pruning, absent, rare, common);
    return merits;
}

/* Returns each feature's number among those that stay, or NOT_FOUND. */
static int32 *number_features(Runtime *runtime, double *merits, int32 n_features,
                              int64 max_features)
{
    int32 *numbers = ALLOCATE(runtime, int32, n_features);

    if (max_features > 0 && max_features < n_features) {
        Ranking commonest = ranking_create(runtime, max_features);

        for (int32 i = 0; i < n_features; i++) {
            if (merits[i] > 0)
                ranking_offer(&commonest, merits[i], i);
            merits[i] = 0;
            CHECK_FOR_INTERRUPTS();
        }
        for (int32 i = 0; i < commonest.count; i++)
            merits[commonest.items[i].index] = 1;
        RELEASE(runtime, commonest.items);
    }
    for (int32 i = 0, kept = 0; i < n_features; i++)
        numbers[i] = merits[i] > 0 ? kept++ : NOT_FOUND;
    RELEASE(runtime, merits);
    return numbers;
}

/* Without their counts, the features that are too common would pass for new ones. The commonest
 * that max_features left out is a bound for all others. */
static Waiting choose_waiting(Runtime *runtime, const Dataset *dataset, Pruning pruning,
                              const int32 *numbers, const double *counts, double total_weight)
{
    int32 n_features = dataset->matrix.n_features, n_common = 0;

    for (int32 i = 0; i < n_features; i++)
        n_common += is_common(pruning, counts[i], total_weight);

    Ranking commonest =
        ranking_create(runtime, Min(n_features, n_common + (int64)Max(1, pruning.most_waiting)));

    for (int32 i = 0; commonest.capacity > 0 && i < n_features; i++) {
        if (numbers[i] == NOT_FOUND && counts[i] >= FORGOTTEN_COUNT &&
            (pruning.most_waiting > 0 || !is_rare(pruning, i, counts[i])))
            ranking_offer(&commonest, counts[i], i);
        CHECK_FOR_INTERRUPTS();
    }

    Waiting waiting = {commonest.count, ALLOCATE(runtime, const char *, commonest.count),
                       ALLOCATE(runtime, double, commonest.count)};

    for (int32 i = 0; i < waiting.count; i++) {
        waiting.names[i] = dataset->feature_names[commonest.items[i].index];
        waiting.sample_counts[i] = commonest.items[i].value;
    }
    RELEASE(runtime, commonest.items);
    return waiting;
}

/* Closes the gaps that the other features leave. */
static void drop_features(Dataset *dataset, const int32 *numbers, double *counts, Weights *weights)
{
    int32 kept = 0;

    for (int32 i = 0; i < dataset->matrix.n_features; i++) {
        if (numbers[i] != NOT_FOUND) {
            dataset->feature_names[kept] = dataset->feature_names[i];
            if (dataset->displays)
                dataset->displays[kept] = dataset->displays[i];
            counts[kept++] = counts[i];
        }
    }
    weights->numbers = kept < dataset->matrix.n_features ? numbers : NULL;
    weights->n_features = kept;
}

void dataset_prune(Job *job, Dataset *dataset, const Rules *rules, Pruning pruning, double *counts,
                   Weights *weights)
{
    Runtime *runtime = &job->runtime;
    const Matrix *matrix = &dataset->matrix;
    double total_weight = weights->total_weight;
    double *merits = judge_features(job, dataset, rules, pruning, counts, total_weight);
    int64 n_fixed = 0;

    for (int32 i = 0; pruning.standings && i < matrix->n_features; i++)
        n_fixed += pruning.standings[i] == STANDING_FIXED;

    const int32 *numbers =
        number_features(runtime, merits, matrix->n_features,
                        pruning.max_features > 0 ? Max(pruning.max_features, n_fixed) : 0);

    weights->waiting = choose_waiting(runtime, dataset, pruning, numbers, counts, total_weight);
    drop_features(dataset, numbers, counts, weights);
}
