/* One pipeline makes every model, over a back end that holds the samples or one that scans them. */
#pragma once

#include "train/arguments.h"
#include "train/guidance.h"
#include "train/lineage.h"

struct Training {
    Job *job;
    Options options;
    int rank;               /* as it was given, until the data has settled it */
    const Lineage *lineage; /* may be NULL */
    const Source *source;   /* only a scan needs these two */
    const Layout *layout;
    Dataset dataset; /* all samples, which come tidy, or the subsample that a scan draws */

    /* The back end sets these, and options.n_samples. */
    Weights weights;
    MatrixSummary summary;
    struct Scanning *scan;
    double *norms; /* of the features in a scan's subsample, which it may not keep */

    bool is_quiet; /* another fit has warned of the same seed words */

    bool keeps_edit; /* the earlier model was just edited, so the fit only takes a few steps */
    Guidance guidance;
    Factor earlier; /* the basis to start from; it has no values if there is none */
    double *masses; /* of its components, if it is a mixture's */
};

/* What an error calls a new model that fails its checks. */
extern const struct Subject fitted_subject;

/* Returns a model that has passed every check of a stored one. */
Model train(Training *training);

/* Runs all steps, from a prepared source to the value. The lineage may be NULL. */
Datum fit_source(const Source *source, const FitArguments *arguments, const Lineage *lineage);

SolveSettings training_settings(const Training *training);

/* The rank that the training's method gives to its data. */
int settled_rank(const Training *training);

void require_rows(int64 n_samples);
void require_weight(double total_weight);
void require_samples(const Options *options, int64 n_samples);
void require_nonzeros(int64 n_nonzeros);

/* It leaves out words that are too rare for any fit on at least this share of the samples. */
Dataset read_for_training(const Source *source, const Layout *layout, const Options *options,
                          double share);

/* The back end in memory. It prunes and weights the dataset in place. */
void memory_prepare(Training *training);
Fit fit_factors(Training *training);
Fit fit_centroids(Training *training);
Fit fit_linear(Training *training);
Fit fit_clusters(Training *training);
Fit take_samples_as_basis(Training *training);

/* The back end that scans. It knows the summary only once it has fitted. */
void scan_prepare(Training *training);
Fit scan_factors(Training *training);
Fit scan_centroids(Training *training);
Fit scan_mixture(Training *training);
void scan_tell_of_examples(const Training *training, const Model *model);
