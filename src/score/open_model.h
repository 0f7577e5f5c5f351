/*
 * The session's parsed models, keyed by digest. A digest names the content, so an entry can never
 * be stale, and only someone who holds the value can ask for it.
 */
#ifndef NNMF_CACHE_H
#define NNMF_CACHE_H

#include "core/project/neighbors.h"
#include "core/project/projector.h"
#include "host/job.h"
#include "model/format.h"
#include "util/interner.h"

typedef struct OpenModel {
    Model model;
    Options options;
    ModelHeader header;

    /* What the input layer remembers between rows, in a child of memory. */
    struct WordCache *words;

    /* The cache's own. */
    Job *memory;
    dlist_node link;
    int pins;
    Basis basis;
    Projector *projector;
    Interner *features;
    NeighborIndex *neighbors[N_METRICS];
} OpenModel;

/* The model in an argument, which stays open until the job ends. */
OpenModel *model_open(Job *job, FunctionCallInfo fcinfo, int argument);
OpenModel *model_open_value(Job *job, Datum value);

/* Makes a job's memory last as long as the model, and counts this much for it. */
void model_adopt(OpenModel *open, const Job *part, size_t bytes);

/* Each of these is built on first use. */
const Basis *model_basis(OpenModel *open);
const Projector *model_projector(OpenModel *open);
const Interner *model_features(OpenModel *open);
const NeighborIndex *model_neighbors(OpenModel *open, Metric metric);

static inline Unpacked model_unpacked(OpenModel *open)
{
    return (Unpacked){&open->model, model_basis(open)};
}

#endif
