/* Labels for scores, by a vote of the nearest labelled samples or by the strongest centroid. */
#pragma once

#include "core/project/neighbors.h"
#include "core/project/projector.h"

typedef struct Voters {
    int32_t n_labels;
    int32_t neighbors; /* how many vote; with 0, the centroids do, by their strength */
    const NeighborIndex *index;
    const Projector *projector;
    const int32_t *labels; /* of the index's points, or of the centroids */
} Voters;

typedef struct Vote {
    int32_t label; /* NO_LABEL where all scores are zero */
    double share;
    double distance; /* to the label's nearest sample; NaN for a centroid */
} Vote;

/* The votes for one row, winner first. Of labels with equal shares, the nearer comes first. */
Vote *count_votes(Runtime *runtime, const Voters *voters, const Factor *scores, int32_t *count);

/* The winner for each row. */
Vote *find_winners(Runtime *runtime, const Voters *voters, const Factor *scores);
