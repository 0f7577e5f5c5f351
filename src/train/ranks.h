/* The rank of a fit: as it was given, from the labels, found from the data, or grown with a refit.
 */
#pragma once

#include "train/training.h"

/* Before a row is read: decides whether the rank is to be found, and what it is at least. */
void plan_rank(Options *options, const Lineage *lineage);

/* Once the samples are weighted: sets the rank, with the dropped components, and what goes with it.
 */
void settle_rank(Training *training);

/* After a first fit that found its rank: takes the last topics away if they have next to no
 * samples. */
void shed_unused(const Training *training, Fit *fit, Model *model);
