/* What a fit needs of its data. Each of these raises an error that says what is lacking. */
#pragma once

#include "train/lineage.h"
#include "train/options/options.h"

void require_rows(int64 n_samples);
void require_samples(const Options *options, int64 n_samples);

/* The same, and in a refresh, that the source has not shrunk by half and below min_samples. */
void require_enough_samples(const Options *options, const Lineage *lineage, SourceSize size);

void require_weight(double total_weight);
void require_nonzeros(int64 n_nonzeros);
void refuse_no_labels(const char *what_needs_them);

/* The first is for any model, and the second for a rank that was given for this much data. */
void check_rank_limit(int64 rank);
void check_rank_for_data(int64 n_samples, int32 n_features, int rank);
