/* Steps that the families' fits, updates and edits share. */
#pragma once

#include "core/fit/scorer.h"

/* No fit comes near this slope from margins to log-odds, so a stored one beyond it is damaged. */
#define LARGEST_SLOPE 1e6

/* A fit that has yet to take its iterations, with room for so many. */
Fit fit_begin(Runtime *runtime, Learned learned, int rank, int max_iterations);
/* A fit that needed no search. That counts as one iteration. It has yet to be measured. */
Fit fit_of_known(Runtime *runtime, Learned learned);

/* Sets the shares from the samples' scores. */
void fit_measure_shares(Runtime *runtime, const Matrix *matrix, const Scores *scores, Fit *fit);
/*
 * Sets the shares, the error and the objective, from scores that have their errors. With divisors,
 * the objective is that of the samples divided by them.
 */
void fit_measure_scores(Runtime *runtime, const Matrix *matrix, const double *divisors,
                        const Scores *scores, Fit *fit);
/* The same under plain least squares. It scores the samples itself. */
void fit_measure(Runtime *runtime, const Matrix *matrix, bool keeps_scores, Fit *fit);

/* Turns amounts into their parts of the total, or leaves them if that is 0. It works in place. */
void shares_of(const double *amounts, int rank, double *shares);

/* Makes component c what component order[c] was, or empty where order[c] is negative. */
void learned_reorder(Runtime *runtime, Learned *learned, const int *order);
/* Sorts the components from the first on by share, and empties the unused. True if any moved. */
bool fit_renumber(Runtime *runtime, Fit *fit, int first);

/* An update's earlier basis as a model can store it, for samples that have nothing to teach. */
Basis basis_unchanged(Runtime *runtime, const Basis *earlier);
/* How many rounds an update needs if this part of all that it has seen is new. */
int update_rounds(const Updating *updating, double new_part);

/* The mean of the chosen components by their amounts, after each is multiplied by its unit. */
Factor mean_of_components(Runtime *runtime, const Factor *values, const bool *chosen,
                          const double *amounts, const double *units);
/* Each row of scores in the components before an edit becomes one in those after it. */
Factor pass_on_scores(Runtime *runtime, const Factor *scores, const Factor *heirs, int rank);

bool all_in_range(const double *values, int64_t count, double low, double high);
