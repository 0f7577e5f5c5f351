/* Labels for scores, by a vote of the nearest labelled samples or by the strongest component. */
#pragma once

#include "core/data/labels.h"
#include "core/fit/scorer.h"
#include "core/project/neighbors.h"

typedef struct Voters {
    int32_t n_labels;
    int32_t neighbors; /* how many vote; with 0, the components do, by their strength */
    const NeighborIndex *index;

    /* Of the index's points, or of the components. With NULL, each component is a label itself. */
    const int32_t *labels;
    const double *weights; /* of the points; NULL if each counts once */
    const char **names;    /* of the labels */
} Voters;

typedef struct Vote {
    int32_t label; /* NO_LABEL where nobody votes */
    int32_t order; /* breaks the last tie */
    double share;
    double distance; /* to the label's nearest sample; NaN for a component */
} Vote;

/* The votes for one row, winner first. Of labels with equal shares, the nearer comes first. */
Vote *count_votes(Runtime *runtime, const Voters *voters, const Scores *scores, int32_t *count);

/* The winner for each row. */
Vote *find_winners(Runtime *runtime, const Voters *voters, const Scores *scores);

/* The winner, or for sets of labels all that are at least as likely as not. */
typedef struct Prediction {
    LabelSet labels;
    double share; /* of exactly these labels */
    bool abstains;
} Prediction;

/* One for each row, in a single block. */
Prediction *predict_labels(Runtime *runtime, const Voters *voters, const Scores *scores);
