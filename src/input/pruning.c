#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/random.h"
#include "core/data/ranking.h"
#include "input/pruning.h"
#include "util/utf8.h"

/* A feature whose count has decayed to less than this part of one sample goes. */
#define FORGOTTEN_COUNT 0.05

/* Sums of weights are rounded, so that three samples can count a little less than three. */
#define ROUNDING 1e-9

/* Among the waiting features, one that has just come counts so many times as much. */
#define RECENCY 1e6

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

/* A feature is new unless the pruning says otherwise. */
static Standing standing_of(Pruning pruning, int32 feature)
{
    return pruning.standings ? pruning.standings[feature] : STANDING_NEW;
}

/* Features of fixed components, seeds and words of keep_words are never pruned. */
static bool is_kept(const Lexicon *keeper, const Dataset *dataset, Pruning pruning, int32 feature,
                    double count)
{
    return standing_of(pruning, feature) == STANDING_FIXED ||
           (count > 0 &&
            (standing_of(pruning, feature) == STANDING_SEED ||
             (keeper && lexicon_always_keeps(keeper, dataset->feature_names[feature]))));
}

/* The count is in samples of the least weight. */
static bool is_rare(Pruning pruning, int32 feature, double count)
{
    if (standing_of(pruning, feature) != STANDING_NEW)
        return count < FORGOTTEN_COUNT;
    return pruning.min_df > 1 ? count + ROUNDING < (double)pruning.min_df : count == 0;
}

/* The test divides, so that 29 of 100 samples is not above a max_df of 0.29. */
static bool is_common(Pruning pruning, double count, double total_weight)
{
    return pruning.max_df < 1 && count / total_weight > pruning.max_df;
}

/* Returns how each feature ranks for max_features, or 0 if it must go. */
static double *judge_features(Job *job, const Dataset *dataset, const Rules *rules, Pruning pruning,
                              const double *counts, const Weights *weights)
{
    double total_weight = weights->total_weight;
    int32 n_features = dataset->matrix.n_features, absent = 0, rare = 0, common = 0;
    const Lexicon *keeper =
        keeps_words(&rules->text) ? lexicon_create(job, &rules->text, true) : NULL;
    double *merits = ALLOCATE(&job->runtime, double, n_features);

    for (int32 i = 0; i < n_features; i++) {
        if (is_kept(keeper, dataset, pruning, i, counts[i]))
            merits[i] = INFINITY;
        else if (is_rare(pruning, i, counts[i] / weights->least_weight))
            (*(counts[i] == 0 ? &absent : &rare))++;
        else if (is_common(pruning, counts[i], total_weight))
            common++;
        else
            merits[i] = counts[i] + (standing_of(pruning, i) == STANDING_VITAL ? total_weight : 0);
        CHECK_FOR_INTERRUPTS();
    }
    /* Tails are features enough. */
    if (find_block(&rules->input, KIND_NUMBER) || find_block(&rules->input, KIND_EMBEDDING))
        return merits;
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

/*
 * A feature's claim to a place among the waiting ones. In an update it is drawn by lot, and a
 * feature that has just come goes before the absent ones, so that a full list shuts out none that
 * recurs.
 */
static double claim_to_wait(const Dataset *dataset, Pruning pruning, int32 feature, double count,
                            const Weights *weights)
{
    if (is_common(pruning, count, weights->total_weight))
        return INFINITY;
    if (pruning.most_waiting == 0)
        return count;

    Random lot = (DoubleBits){.value = weights->total_weight}.bits;

    return count * RECENCY /
           random_uniform(lot, (uint32)waiting_hash(dataset->feature_names[feature]));
}

/*
 * A fit remembers the features that are too common, which would else pass for new ones, and the
 * commonest that max_features left out, as a bound for all others. An update also remembers rare
 * ones.
 */
static Waiting choose_waiting(Runtime *runtime, const Dataset *dataset, Pruning pruning,
                              const int32 *numbers, const double *counts, const Weights *weights)
{
    int32 n_features = dataset->matrix.n_features, n_old = pruning.absent.count, n_common = 0;

    for (int32 i = 0; i < n_features; i++)
        n_common += is_common(pruning, counts[i], weights->total_weight);

    Ranking best = ranking_create(
        runtime, Min((int64)n_features + n_old, n_common + (int64)Max(1, pruning.most_waiting)));

    for (int32 i = 0; i < n_features + n_old; i++) {
        double count = i < n_features ? counts[i] : pruning.absent.sample_counts[i - n_features];

        CHECK_FOR_INTERRUPTS();
        if (count / weights->least_weight < FORGOTTEN_COUNT)
            continue;
        if (i >= n_features)
            ranking_offer(&best,
                          is_common(pruning, count, weights->total_weight) ? INFINITY : count, i);
        else if (numbers[i] == NOT_FOUND &&
                 (pruning.most_waiting > 0 || !is_rare(pruning, i, count / weights->least_weight)))
            ranking_offer(&best, claim_to_wait(dataset, pruning, i, count, weights), i);
    }

    Waiting waiting = {best.count, ALLOCATE(runtime, int32, best.count),
                       ALLOCATE(runtime, double, best.count)};

    for (int32 place = 0; place < best.count; place++) {
        int32 i = best.items[place].index;

        waiting.hashes[place] = i < n_features ? waiting_hash(dataset->feature_names[i])
                                               : pruning.absent.hashes[i - n_features];
        waiting.sample_counts[place] =
            i < n_features ? counts[i] : pruning.absent.sample_counts[i - n_features];
    }
    RELEASE(runtime, best.items);
    waiting_sort(runtime, &waiting);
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
    double *merits = judge_features(job, dataset, rules, pruning, counts, weights);
    int64 n_fixed = 0;

    for (int32 i = 0; pruning.standings && i < matrix->n_features; i++)
        n_fixed += pruning.standings[i] == STANDING_FIXED;

    const int32 *numbers =
        number_features(runtime, merits, matrix->n_features,
                        pruning.max_features > 0 ? Max(pruning.max_features, n_fixed) : 0);

    weights->waiting = choose_waiting(runtime, dataset, pruning, numbers, counts, weights);
    drop_features(dataset, numbers, counts, weights);
}
