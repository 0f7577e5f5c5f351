/* Groups of items that are alike, by average linkage. */
#pragma once

#include "core/data/factor.h"

/*
 * Joins the two groups with the largest mean likeness, for as long as that is at least the least.
 * Gives each item its group's number and returns how many groups there are. An item of size 0 is in
 * none, and gets −1. It uses up the sizes and the likenesses, which are square and double.
 */
int group_by_linkage(Runtime *runtime, const Factor *likenesses, double *sizes, double least,
                     int *numbers);
