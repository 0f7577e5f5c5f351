/*
 * A mixture of multinomials: each sample belongs to one component, and its scores are the
 * probabilities of that. A component's weights are the mean of its members.
 *
 * A component's counts are its weights times its size. Each feature gets a padding in proportion to
 * the root of its total count, so that no feature rules a component out. A sample's margin is then
 * the mean, over its mass, of the logarithms of the padded counts over their sum.
 */
#pragma once

#include "core/fit/fit.h"
#include "core/fit/stream.h"

extern const Family mixture_family;

/* The state. */
typedef struct Mixture {
    double slope;     /* turns margins into log-odds */
    double smoothing; /* the mass that is added to the components, over their own */
    double *sizes;    /* by component: the weight of its members */
    /* These two follow from the rest and the weights. */
    double padding;     /* what the smoothing adds to a feature, over the root of its total */
    double *intercepts; /* by component */
} Mixture;

/* Gives a basis its state: the slope and the smoothing of another, and a copy of these sizes. */
Learned mixture_create(Runtime *runtime, Basis basis, const Mixture *like, const double *sizes);

/* A mixture to start from, or one without a family if the fitting has none with all components. */
Learned earlier_mixture(Runtime *runtime, const Fitting *fitting, const Mixture *like);

/* A start from a factorization: the memberships go by the squares of the strengths. In place. */
void members_of_strengths(Runtime *runtime, const Factor *strengths);

/* The entries of the table, which family.h describes. */
Fit mixture_fit(Runtime *runtime, const Fitting *fitting);
Fit mixture_fit_by_scan(Runtime *runtime, Stream *stream, const Fitting *fitting);
Fit mixture_update(Runtime *runtime, const Updating *updating);
void mixture_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Scores *scores,
                 const Summing *summing);
Holdout mixture_hold_out(Runtime *runtime, const Matrix *matrix, const SolveSettings *settings);
Attempt mixture_attempt(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings);
/* For each of the basis's rows, ln(1 + count / padding). Those that it lacks make no difference. */
Factor likelihood_weights(Runtime *runtime, const Learned *learned);
double *likelihood_rates(Runtime *runtime, const Learned *learned);
/* What turns each component's values into counts, in a unit in which the largest is 1. */
void likelihood_gains(const Learned *learned, double *gains);
