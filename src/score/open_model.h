/* A model that is ready to score. What it builds on first use stays in the session's cache. */
#pragma once

#include "core/fit/scorer.h"
#include "core/project/columns.h"
#include "core/project/neighbors.h"
#include "input/known_features.h"
#include "score/cache.h"

/* A call's hold on a model, which lasts until its job ends. */
typedef struct OpenModel {
    Job *job;
    Datum value;
    const Model *model; /* has only the sections that some call has asked for */
    CacheEntry *entry;  /* NULL for a model that is no value yet */
    struct LoadedModel *loaded;
} OpenModel;

/* The header may be NULL. A caller that has it already saves its fetch. */
OpenModel *model_open(Job *job, Datum value, const ModelHeader *header, Sections wanted);
OpenModel *model_open_trained(Job *job, Model model);

/* Reads further sections. The functions below read those that they need. */
void model_need(OpenModel *open, Sections wanted);

/* Has all but the examples. The basis may be unpacked for this call alone. */
Unpacked model_unpacked(OpenModel *open);

const Scorer *model_scorer(OpenModel *open);
const KnownFeatures *model_features(OpenModel *open);
const BasisColumns *model_columns(OpenModel *open);
const char **model_titles(OpenModel *open);
const NeighborIndex *model_neighbors(OpenModel *open, Metric metric);

/* The value in memory. It lasts until the job ends, even if its table is dropped. */
Datum model_whole(OpenModel *open);

/* Builds what scoring would, outside the cache, and so raises the error that scoring would. */
void require_room_to_score(Job *job, Datum value);

/* The key of the stemmed words, which all models with the same text rules share. */
const uint8 *model_words_key(OpenModel *open);
