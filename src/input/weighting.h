/* From counts to a weighted matrix. */
#pragma once

#include "input/dataset.h"

typedef struct Weights {
    InputBlocks input; /* with each block's features */
    int32 n_features;
    const int32 *numbers; /* each given feature's new number or NOT_FOUND; NULL if all stay */
    double *counts;       /* of samples, by new number */
    double total_weight;  /* of all samples */
    Waiting waiting;      /* features that were left out */
    double *idf;          /* by new number; NULL if unweighted */
    const uint8 *parts;   /* each feature's TextPart; NULL unless a text is scaled in parts */
    bool by_libm;         /* as for 0.1.0, though its logarithm can differ between processors */
} Weights;

/* The weights of features that are settled, by their rules. */
Weights known_weights(Runtime *runtime, const Rules *rules, const char *const *names, int32 count,
                      double *idf);

/* A learned feature need not pass min_df again, and one of a fixed component always stays. */
typedef enum Standing { STANDING_NEW, STANDING_LEARNED, STANDING_FIXED } Standing;

typedef struct Pruning {
    int64 min_df;
    double max_df;
    int64 max_features;     /* 0 for no limit */
    const uint8 *standings; /* optional: a Standing for each feature */
    int32 most_waiting; /* how many rare features to remember, beside those that are too common */
} Pruning;

/*
 * Prunes and weights a tidy dataset in place, by counts of samples that may come from a larger
 * table. It prunes the counts too. If no features are left, the error says what removed them.
 */
Weights dataset_weigh(Job *job, Dataset *dataset, const Rules *rules, Pruning pruning,
                      double *counts, double total_weight);

/* For each feature, the number of samples that have it, by their weights. */
double *matrix_count_samples(Runtime *runtime, const Matrix *matrix);

void matrix_apply_weights(Runtime *runtime, Matrix *matrix, const Weights *weights);
