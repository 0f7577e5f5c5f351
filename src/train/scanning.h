/* What the passes that prepare a scan share with those that fit by it. */
#pragma once

#include "core/fit/stream.h"
#include "scan/query.h"
#include "train/subsample.h"
#include "train/training.h"

typedef struct Scanning {
    Stream stream; /* first, so that its functions find the rest */
    Training *training;
    Job *job;
    const Layout *layout;
    Options *options;
    Dataset *drawn;      /* with the features and labels of the whole source */
    Weighting needed;    /* by the survey */
    const double *sizes; /* of the survey's dense features */
    int32 n_sizes;
    PassQuery query;
    SubsamplePlan plan;
    Job *counting; /* holds the drawn samples */
    Job *pass;     /* holds the summary of the latest pass */
    Summary latest;
} Scanning;

/* The back end's first step, which counts the source and draws samples from it. */
void prepare_scan(Training *training);

/* Frees the last pass's summary, and returns the memory for the next. */
Runtime *begin_pass(Scanning *self);
void end_pass(Stream *stream);

Request request_for(const Scanning *self, Stage stage);
Request request_with_labels(const Scanning *self, Stage stage);

/* Runs a later pass, and refuses a source whose rows have changed. */
Summary pass_again(Scanning *self, Job *job, Request request);
