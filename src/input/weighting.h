/* From counts to a weighted matrix. */
#pragma once

#include "input/dataset.h"

typedef struct Weights {
    InputBlocks input; /* with all that has been learned of its blocks */
    int32 n_features;
    const int32 *numbers; /* each given feature's new number or NOT_FOUND; NULL if all stay */
    double *counts;       /* of samples, by new number */
    double total_weight;  /* of all samples */
    double least_weight;
    Waiting waiting;    /* features that were left out */
    double *idf;        /* by new number, or the scales; NULL if unweighted */
    const uint8 *parts; /* each feature's TextPart; NULL unless a text is scaled in parts */
    const uint8
        *blocks; /* each feature's block, if it is a named value; NULL unless the input is mixed */
    const bool *are_words;    /* by given feature; NULL if all are */
    bool skips_unknown_parts; /* nothing will ask for them */
    bool by_libm;             /* as for 0.1.0, though its logarithm can differ between processors */
} Weights;

/* How many words a value stands for. It is whole, so that the order of a sum makes no difference.
 */
static inline float occurrences(double value)
{
    return isnan(value) ? 0 : (float)ceil(Min(fabs(value), 1e6));
}

/* The weights of features that are settled, by their rules. */
Weights known_weights(Runtime *runtime, const Rules *rules, const char *const *names, int32 count,
                      double *idf);

/*
 * What speaks for keeping a feature. A learned one need not pass min_df again. A vital one is among
 * the best of a component, and goes last for max_features. A seed stays if any sample has it, and a
 * feature of a fixed component always does.
 */
typedef enum Standing {
    STANDING_NEW,
    STANDING_LEARNED,
    STANDING_VITAL,
    STANDING_SEED,
    STANDING_FIXED
} Standing;

typedef struct Pruning {
    int64 min_df;
    double max_df;
    int64 max_features;     /* 0 for no limit */
    const uint8 *standings; /* optional: a Standing for each feature */
    Waiting absent;         /* for an update: the waiting features that its rows lack */
    int32 most_waiting; /* how many rare features to remember, beside those that are too common */
    bool by_labels;     /* further columns are judged by the labels, and not by the words */
    bool skips_unknown_parts; /* the fit has no use for them */
} Pruning;

/* What is known of all samples, of which a dataset may hold only some. */
typedef struct Tally {
    double *counts; /* by feature: the weight of the samples that have it */
    double total_weight;
    double least_weight; /* above 0; thresholds take this for one sample */
    const double *sizes; /* by feature, for the weighting scale */
} Tally;

/*
 * Prunes and weights a tidy dataset in place, by counts of samples that may come from a larger
 * table. It prunes the counts too. If no features are left, the error says what removed them.
 */
Weights dataset_weigh(Job *job, Dataset *dataset, const Rules *rules, Pruning pruning, Tally tally);

/* Counts the rows of a tidy dataset, apart from those of weight 0. */
SourceSize dataset_size(const Dataset *dataset);

/* For each feature, the number of samples that have it, by their weights. */
double *matrix_count_samples(Runtime *runtime, const Matrix *matrix);

/* For each feature, the largest magnitude of its values. */
double *matrix_largest_values(Runtime *runtime, const Matrix *matrix);

/* For each feature, the root of the mean square of its values other than zero, or 0. */
double *matrix_feature_sizes(Runtime *runtime, const Matrix *matrix);

/* How many of the stored values are below 1, as no count is. */
int64 matrix_count_fractions(const Matrix *matrix);

void matrix_apply_weights(Runtime *runtime, Matrix *matrix, const Weights *weights);
