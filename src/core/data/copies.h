/* Equal samples must stay together wherever some are held out, or a test would be of known ones. */
#pragma once

#include "core/data/labels.h"
#include "core/data/matrix.h"

#define NO_LEADER (-1)

/*
 * For each labelled sample, the first that equals it, whose fold it must share. An empty sample has
 * NO_LEADER, and so do those of a label with too few distinct ones to fill the folds. Without
 * targets, all samples have one label.
 */
int32_t *find_leaders(Runtime *runtime, const Matrix *matrix, const Targets *targets,
                      int32_t n_folds);

/* The sample whose fold this one takes, which may be itself. */
static inline int32_t leader_of(const int32_t *leaders, int32_t sample)
{
    return leaders[sample] == NO_LEADER ? sample : leaders[sample];
}
