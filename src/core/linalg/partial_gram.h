/*
 * The Gram matrix of some of a factor's rows, in double precision. Tasks may call all of this but
 * partial_gram_create and partial_gram_release.
 */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"

typedef struct PartialGram {
    const Runtime *runtime;
    const Factor *factor;
    Factor gram; /* square */
    Factor rows, product;
    int n_rows; /* that wait to be added */
} PartialGram;

PartialGram partial_gram_create(Runtime *runtime, int rank);
void partial_gram_release(Runtime *runtime, PartialGram *partial);

void partial_gram_begin(PartialGram *partial, const Factor *factor);
void partial_gram_add(PartialGram *partial, int32_t item, double multiplier);
void partial_gram_end(PartialGram *partial);

/* Which items of the other side one item has known entries with. */
typedef struct Known {
    const Entry *listed; /* ascending */
    int64_t count;
    bool only_listed;      /* or else all but them */
    const uint8_t *groups; /* if set, none of those in this group either */
    int group;
} Known;

/*
 * Sums the Gram matrix of the rows that one item has known entries with. Whole is what that would
 * be if nothing were listed; with only_listed it is not used.
 */
void partial_gram_of_known(PartialGram *partial, const Factor *factor, const Factor *whole,
                           Known known);
