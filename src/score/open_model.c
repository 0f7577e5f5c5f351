#include "postgres.h"

#include "access/detoast.h"

#include "score/open_model.h"

typedef struct LoadedModel {
    Model model;
    uint8 words_key[DIGEST_BYTES];
    Basis basis;
    Projector *projector;
    KnownFeatures features;
    NeighborIndex *neighbors[N_METRICS];
} LoadedModel;

static Job *begin_part(const OpenModel *open)
{
    return open->entry ? cache_begin_part(open->job, open->entry) : open->job;
}

static void keep_part(const OpenModel *open, Job *part)
{
    if (open->entry)
        cache_keep_part(open->entry, part);
}

static void load(Job *job, CacheEntry *entry, Datum value)
{
    Job *part = cache_begin_part(job, entry);
    LoadedModel *loaded = ALLOCATE(&part->runtime, LoadedModel, 1);
    int64 size = (int64)toast_raw_datum_size(value) - VARHDRSZ;
    uint8 *bytes = ALLOCATE(&part->runtime, uint8, size);
    MemoryContext caller = MemoryContextSwitchTo(part->heap.context);
    struct varlena *flat = PG_DETOAST_DATUM_PACKED(value);

    memcpy(bytes, VARDATA_ANY(flat), size);
    if (PointerGetDatum(flat) != value)
        pfree(flat);
    loaded->model = model_decode(&part->runtime, bytes, size);
    text_rules_digest(&part->runtime, loaded->model.rules.text, loaded->words_key);
    MemoryContextSwitchTo(caller);
    ereport(DEBUG1, errmsg_internal("nnmf: parsed a model of " INT64_FORMAT " bytes", size));
    entry->content = loaded;
    cache_keep_part(entry, part);
}

OpenModel *model_open(Job *job, Datum value, const ModelHeader *header)
{
    OpenModel *open = ALLOCATE(&job->runtime, OpenModel, 1);
    ModelHeader known = header ? *header : model_header(value);
    CacheEntry *entry = cache_pin(job, known.digest);

    if (!entry->content)
        load(job, entry, value);
    *open = (OpenModel){.job = job, .entry = entry, .loaded = entry->content};
    open->model = &open->loaded->model;
    return open;
}

OpenModel *model_open_trained(Job *job, Model model)
{
    OpenModel *open = ALLOCATE(&job->runtime, OpenModel, 1);
    LoadedModel *loaded = ALLOCATE(&job->runtime, LoadedModel, 1);

    loaded->model = model;
    *open = (OpenModel){job, &loaded->model, .loaded = loaded};
    return open;
}

Unpacked model_unpacked(OpenModel *open)
{
    const Model *model = open->model;

    if (!open->loaded->basis.values.values) {
        Job *part = begin_part(open);

        open->loaded->basis =
            basis_unpack(&part->runtime, &model->basis, model->n_features, model->rank);
        keep_part(open, part);
    }
    return (Unpacked){model, &open->loaded->basis};
}

const Projector *model_projector(OpenModel *open)
{
    if (!open->loaded->projector) {
        const Basis *basis = model_unpacked(open).basis;
        Job *part = begin_part(open);

        open->loaded->projector =
            projector_create(&part->runtime, basis, open->model->rules.objective);
        keep_part(open, part);
    }
    return open->loaded->projector;
}

const KnownFeatures *model_features(OpenModel *open)
{
    const Model *model = open->model;

    if (open->loaded->features.count == 0) {
        Job *part = begin_part(open);
        NameIndex index = name_index_create(&part->runtime, model->feature_names,
                                            model->feature_names ? model->n_features : 0);

        open->loaded->features =
            (KnownFeatures){model->n_features, model->feature_names, index, model->idf};
        keep_part(open, part);
    }
    return &open->loaded->features;
}

const NeighborIndex *model_neighbors(OpenModel *open, Metric metric)
{
    if (!open->loaded->neighbors[metric]) {
        const Labels *labels = &open->model->labels;
        Job *part = begin_part(open);
        Runtime *runtime = &part->runtime;
        Basis scores =
            basis_unpack(runtime, &labels->example_scores, labels->n_examples, open->model->rank);

        factor_scale(runtime, &scores.values, scores.scales);
        open->loaded->neighbors[metric] = neighbor_index_create(runtime, &scores.values, metric);
        factor_release(runtime, &scores.values);
        keep_part(open, part);
    }
    return open->loaded->neighbors[metric];
}

const uint8 *model_words_key(OpenModel *open)
{
    Assert(open->entry);
    return open->loaded->words_key;
}
