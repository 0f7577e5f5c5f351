/* Ranks all of a model's features: for a sample, or beside another feature. Pieces are left out. */
#pragma once

#include "core/data/ranking.h"
#include "score/open_model.h"

/*
 * By their entries of W·h, without those that the sample has. Where its scores are all zero, by the
 * part of all samples that have them.
 */
void rank_recommendations(OpenModel *open, const Matrix *single, Ranking *best);

/* By the cosine of their rows of W with the sum of these features' rows, each at unit norm. */
void rank_similar_features(OpenModel *open, const List *features, Ranking *best);
