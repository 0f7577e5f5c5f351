/* A bounded picture of some samples that belong together. It does not depend on their order. */
#pragma once

#include "input/dataset.h"

/* The most examples or themes that a call can ask for. */
#define MAX_TOP 1000

typedef struct Member {
    double merit;
    uint64 signature; /* like texts have like bits; 0 where there is no text */
    char *id;         /* UTF-8 */
    char *text;       /* in the database's encoding; may be NULL */
    double measure;   /* NaN if it has none */
} Member;

/* The members with the most merit. */
typedef struct Picks {
    Member *members;
    int32 capacity, count, worst;
} Picks;

Picks picks_create(Runtime *runtime, int32 capacity);

/* Of samples with like texts, only the best stays. */
void picks_offer(Runtime *runtime, Picks *picks, const Dataset *dataset, int32 sample,
                 double merit);

/* Best first. No more can be added afterwards. */
void picks_sort(const Picks *picks);

typedef struct Theme {
    int64 n_samples;
    Picks typical;
    Picks drawn;       /* at random, to find phrases in */
    List *phrases;     /* UTF-8, best first */
    const char *title; /* optional: finding the phrases makes it NULL unless it is still true */
} Theme;

Theme *themes_create(Runtime *runtime, int count, int32 n_examples);

void theme_add(Runtime *runtime, Theme *theme, const Dataset *dataset, int32 sample,
               double typicality);

/* Puts the examples first among the typical members, and returns how many there are. */
int32 theme_choose_examples(Theme *theme, int32 most);

/* An example's text, cut short. It is palloc'd. */
Datum example_text(const Member *member);
