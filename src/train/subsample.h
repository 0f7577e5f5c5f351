/*
 * Which samples a scan keeps: those to start from, and a labelled model's examples. The overview
 * tells what fraction there is room for, so every process can choose by itself, from the id alone.
 */
#pragma once

#include "scan/summary.h"
#include "train/options/options.h"

typedef struct SubsamplePlan {
    double *fractions; /* as in Request */
    int64 *quotas;     /* by label: how many examples stay */
    int64 capacity;    /* as in Frame */
    int64 n_labelled, n_examples;
} SubsamplePlan;

/* The overview's labels must be in their final order. */
SubsamplePlan subsample_plan(Job *job, const Summary *overview, const Options *options, int rank);

/* Gives a dataset the drawn samples, in the order of their ids. Only examples keep a label. */
void subsample_collect(Runtime *runtime, const SubsamplePlan *plan, const Subsample *drawn,
                       Oid id_type, int64 seed, Dataset *dataset);
