/*
 * A mixture of multinomials: each sample belongs to one component, and its scores are the
 * probabilities of that. A component's weights are the mean of its members.
 *
 * A component's counts are its weights times its size. Each feature gets a padding in proportion to
 * the root of its total count, so that no feature rules a component out. A sample's margin is then
 * the mean, over its mass, of the logarithms of the padded counts over their sum, plus the
 * logarithm of a prior that grows with the component's size, over the slope.
 *
 * The last features can be those of an embedding. Its product with the direction of a component's
 * mean embedding, times PULL, is then added to the margin.
 */
#pragma once

#include "core/fit/fit.h"
#include "core/fit/stream.h"

extern const Family mixture_family;

/* Half as much, or twice as much, finds nearly the same topics in short texts. */
#define PULL 4

/* The state. */
typedef struct Mixture {
    double slope;     /* turns margins into log-odds */
    double smoothing; /* the mass that is added to the components, over their own */
    /* These two are 0 in the models of release 0.2.0. */
    double size_power;      /* of a component's prior */
    double least_evidence;  /* with this part of the usual, a sample is as likely foreign as not */
    double *sizes;          /* by component: the weight of its members */
    int32_t n_embedded;     /* how many of the features are those of an embedding */
                            /* These follow from the rest and the weights. */
    double padding;         /* what the smoothing adds to a feature, over the root of its total */
    double *intercepts;     /* by component */
    double *usual_evidence; /* by component; NULL unless there is a least evidence */
    /* By component, and NULL unless there is an embedding. */
    double *lengths; /* of its mean embedding */
    double *priors;  /* its intercept for a sample without words */
} Mixture;

/* Gives a basis its state: the constants of another, and a copy of these sizes. */
Learned mixture_create(Runtime *runtime, Basis basis, const Mixture *like, const double *sizes);

/* Sets the intercepts of samples without words, from the components' sizes. */
void set_priors(const Mixture *like, const double *sizes, int rank, double *priors);

/* Adds the priors of components with these total counts to their intercepts. Returns their
 * padding's part of the objective. */
double add_priors(const Mixture *like, const double *totals, int rank, double *intercepts);

/* A mixture to start from, or one without a family if the fitting has none with all components. */
Learned earlier_mixture(Runtime *runtime, const Fitting *fitting, const Mixture *like);

/* The chance that a sample with these parts of its nearest component's margin belongs to any. */
double familiarity_of(const Mixture *mixture, int nearest, const Sample *sample, double of_words,
                      double of_embedding);
double *find_usual_evidence(Runtime *runtime, const Learned *learned);
/* Sets the least evidence from about so many of the samples that the mixture has learned. */
#define JUDGED_SAMPLES 3000
void calibrate_familiarity(Runtime *runtime, const Matrix *matrix, const Learned *learned);

/* The entries of the table, which family.h describes. */
Fit mixture_fit(Runtime *runtime, const Fitting *fitting);
Fit mixture_fit_by_scan(Runtime *runtime, Stream *stream, const Fitting *fitting);
Fit mixture_update(Runtime *runtime, const Updating *updating);
void mixture_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Scores *scores,
                 const Summing *summing);
int mixture_find_rank(Runtime *runtime, const Fitting *fitting);
Holdout mixture_hold_out(Runtime *runtime, const Matrix *matrix, const SolveSettings *settings);
Attempt mixture_attempt(Runtime *runtime, const Holdout *holdout, const SolveSettings *settings);
/* The rows of the basis that are not those of an embedding. */
Factor words_of(const Learned *learned);
/* A feature's count over all components, in the unit of the gains. */
double total_count(const Factor *values, int64_t feature, const double *gains);
/* For each of the basis's rows, ln(1 + count / padding). Those that it lacks make no difference. */
Factor likelihood_weights(Runtime *runtime, const Learned *learned);
double *likelihood_rates(Runtime *runtime, const Learned *learned);
/* What turns each component's values into counts, in a unit in which the largest is 1. */
void likelihood_gains(const Learned *learned, double *gains);
