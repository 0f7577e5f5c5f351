/*
 * The likelihood would rather split a large theme than tell two small ones apart. So a fit begins
 * with components to spare, and merges those that are most alike, almost whatever their sizes.
 */
#pragma once

#include "core/families/mixture/affinities.h"

/*
 * Merges components until rank are left, and gives each its new number. Those before first_free
 * keep theirs. It uses up the affinities.
 */
void number_by_merging(Runtime *runtime, Affinities *affinities, int first_free, int rank,
                       int *numbers);

/* Adds up the components that have one number. */
Factor add_by_number(Runtime *runtime, const Factor *factor, const int *numbers, int rank);
