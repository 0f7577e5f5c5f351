/* What the steps of a fit share, and how its options become what a family is asked to do. */
#pragma once

#include "train/guidance.h"
#include "train/requirements.h"

typedef struct Training {
    Job *job;
    Options options;
    const Lineage *lineage; /* may be NULL */
    const Source *source;   /* only a scan needs these two */
    const Layout *layout;
    Dataset dataset; /* all samples, which come tidy, or the subsample that a scan draws */

    /* The back end sets these, and options.n_samples. */
    SourceSize source_size;
    Weights weights;
    MatrixSummary summary;
    struct Scanning *scan;
    int64 n_labelled; /* if a scan could not keep all of them as neighbours */

    Strings texts; /* for titles, if the dataset cannot have any */

    /* The pipeline sets these before the back end fits. */
    FoundRank found;
    Factor emerged;         /* new components to start from, at unit norm; it may have no values */
    double *emerged_shares; /* their parts of all samples */
    bool keeps_edit; /* the earlier model was just edited, so the fit only takes a few steps */
    Guidance guidance;
    Factor earlier; /* the basis to start from; it has no values if there is none */
    double *masses; /* of its components, if the family weighs them */
} Training;

/* A way to get at the samples: by holding them all, or by scanning the source. */
typedef struct BackEnd {
    /* Counts, prunes and weights the features, and settles the options that depend on the data. */
    void (*prepare)(Training *training);
    Fit (*fit)(Training *training);
} BackEnd;

extern const BackEnd memory_back_end, scan_back_end;

/* What the options ask of a family, for these samples. */
Fitting fitting_for(const Options *options, const Matrix *matrix, const MatrixSummary *summary);

/* The same for the training's samples and labels, with what it inherits from an earlier model. */
Fitting training_fitting(const Training *training, const Options *options,
                         const MatrixSummary *summary);

/*
 * Reads, tidies and inspects a source, which may settle options. It leaves out the words that came
 * once, if no fit on this share of the source would keep them.
 */
Dataset read_for_training(const Source *source, const Layout *layout, Options *options,
                          double share);

/* The options for a fit in memory that only prepares another, whose limits may be for passes. */
Options options_for_start(const Options *options);

/* A report for a fit that only prepares another. */
void report_nothing(Runtime *runtime, Phase phase, int iteration, double relative_error);
