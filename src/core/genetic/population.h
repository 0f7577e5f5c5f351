/* The individuals of a genetic search, best first. They share one copy of A. */
#pragma once

#include "core/solve/settings.h"

typedef struct Population {
    Workload *workload;
    const SolveSettings *settings;
    Run *members; /* with room for as many children */
    int count;
} Population;

Population population_create(Workload *workload, const SolveSettings *settings);

/* Sorts by error, and lets only the best settings->population survive. */
void population_select_survivors(Population *population);

/* Picks two different members, each the winner of a tournament of two, the better one first. */
void population_choose_parents(const Population *population, int among, Random random,
                               int parents[2]);

/* Notes the best error as the result of one more generation. */
void population_record(const Population *population, Run *search);

/* Hands the best member's factors to the search, and releases the rest. */
void population_finish(Population *population, Run *search);
