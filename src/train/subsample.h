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
    double held_part; /* as in Request; these samples are among the drawn ones */
} SubsamplePlan;

/* The overview's labels must be in their final order. */
SubsamplePlan subsample_plan(Job *job, const Summary *overview, const Options *options, int rank);

/* Gives a dataset the drawn samples, in the order of their ids.  */
void subsample_collect(Runtime *runtime, const SubsamplePlan *plan, const Subsample *drawn,
                       const Layout *layout, int64 seed, Dataset *dataset);
