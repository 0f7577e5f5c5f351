/*
 * Which samples a scan keeps: those to start from, and a labelled model's examples. The survey
 * tells what fraction there is room for, so every process can choose by itself, from the id alone.
 */
#ifndef NNMF_DRAWING_H
#define NNMF_DRAWING_H

#include "input/dataset.h"
#include "scan/summary.h"

typedef struct Drawing {
    double *fractions; /* as in Request */
    int64 *quotas;     /* by label: how many examples stay */
    int64 capacity;    /* as in Frame */
    int64 n_labelled, n_examples;
} Drawing;

/* Uniform on (0, 1]. */
double draw_of(const char *id, int64 seed);

/* The survey's labels must be in their final order. */
Drawing drawing_plan(Job *job, const Summary *survey, const Options *options, int rank);

/* Gives a dataset the drawn samples, in the order of their ids. Only examples keep a label. */
void drawing_collect(Runtime *runtime, const Drawing *drawing, const Drawn *drawn, Oid id_type,
                     int64 seed, Dataset *dataset);

#endif
