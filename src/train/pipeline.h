/* From a dataset to a model: the steps that every function that fits has in common. */
#ifndef NNMF_TRAINING_H
#define NNMF_TRAINING_H

#include "core/fit/fit.h"
#include "core/project/projector.h"
#include "input/weighting.h"
#include "train/arguments.h"
#include "train/solving.h"

void require_rows(int64 n_samples);

/* Reads and tidies a source, and refuses an empty one. */
Dataset read_for_training(const Source *source, const Layout *layout, const Options *options);

typedef struct Trained {
    Model model; /* but for what is packed */
    Weights weights;
    Basis basis;
    Objective objective;
    Factor example_scores;
} Trained;

/* The model that a fit starts from, and takes its numbers and names from. */
typedef struct Lineage {
    Unpacked earlier;
    bool optional; /* if the data is no longer of its kind, start afresh rather than fail */
} Lineage;

/* Prunes and weights a tidy dataset in place, and makes its model. Some methods need no rank. */
Trained train(Job *job, Dataset *dataset, Options options, int rank, const Lineage *lineage);

/* Its first and last steps, for a weighted dataset that may be drawn from more samples. */
Trained trained_outline(Runtime *runtime, const Dataset *dataset, int64 n_samples,
                        const Options *options, Weights weights, int rank);
void trained_finish(Runtime *runtime, Trained *trained, const Dataset *dataset, const Fit *fit,
                    int64 n_samples, const MatrixSummary *summary, const Lineage *lineage);

/* The basis to start from; it has no values if there is none. */
Factor lineage_start(Runtime *runtime, const Lineage *lineage, const Model *model);

Projector *trained_projector(Runtime *runtime, const Trained *trained);
Datum trained_value(Job *job, Trained *trained);

#endif
