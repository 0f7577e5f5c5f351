#include "postgres.h"

#include "access/detoast.h"
#include "utils/memutils.h"

#include "model/validate.h"
#include "score/open_model.h"

/* The cache's limit, which the models in use may exceed. */
#define MAX_CACHE_BYTES ((size_t)256 << 20)
#define MAX_CACHED_MODELS 256

/* Most recently used first. */
static dlist_head cached = DLIST_STATIC_INIT(cached);

/* Lets a call site that sees the same stored value on every row skip the fetch of its header. */
typedef struct LastStored {
    Oid toast_table, toast_value;
    ModelHeader header;
} LastStored;

#define MAX_MODEL_ARGUMENTS 2

static ModelHeader header_of_argument(FunctionCallInfo fcinfo, int argument)
{
    struct varlena *value = (struct varlena *)PG_GETARG_POINTER(argument);
    struct varatt_external pointer;

    if (!VARATT_IS_EXTERNAL_ONDISK(value) || !fcinfo->flinfo)
        return model_header(PointerGetDatum(value));
    if (!fcinfo->flinfo->fn_extra)
        fcinfo->flinfo->fn_extra = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt,
                                                          sizeof(LastStored) * MAX_MODEL_ARGUMENTS);

    LastStored *last = (LastStored *)fcinfo->flinfo->fn_extra + argument;

    VARATT_EXTERNAL_GET_POINTER(pointer, value);
    if (last->toast_table != pointer.va_toastrelid || last->toast_value != pointer.va_valueid)
        *last = (LastStored){pointer.va_toastrelid, pointer.va_valueid,
                             model_header(PointerGetDatum(value))};
    return last->header;
}

static OpenModel *find(const ModelHeader *header)
{
    dlist_iter each;

    dlist_foreach(each, &cached)
    {
        OpenModel *open = dlist_container(OpenModel, link, each.cur);

        if (memcmp(open->header.digest, header->digest, DIGEST_BYTES) == 0)
            return open;
    }
    return NULL;
}

static void evict_beyond_limit(void)
{
    dlist_mutable_iter each;
    size_t bytes = 0;
    int count = 0;

    dlist_foreach_modify(each, &cached)
    {
        OpenModel *open = dlist_container(OpenModel, link, each.cur);

        bytes += open->memory->heap.used;
        count++;
        /* Two stay whatever their size, or comparing large models would parse them on every row. */
        if (count > MAX_MODEL_ARGUMENTS && open->pins == 0 &&
            (bytes > MAX_CACHE_BYTES || count > MAX_CACHED_MODELS)) {
            dlist_delete(&open->link);
            job_delete(open->memory);
        }
    }
}

/* Its memory belongs to the calling job until it is whole, so that an error leaves nothing. */
static OpenModel *parse(Job *job, Datum value, const ModelHeader *header)
{
    Job *memory = job_create(job->heap.context, 1);
    Runtime *runtime = &memory->runtime;
    OpenModel *open = ALLOCATE(runtime, OpenModel, 1);
    int64 size = (int64)toast_raw_datum_size(value) - VARHDRSZ;
    uint8 *bytes = ALLOCATE(runtime, uint8, size);
    MemoryContext caller = MemoryContextSwitchTo(memory->heap.context);
    struct varlena *flat = PG_DETOAST_DATUM_PACKED(value);

    memcpy(bytes, VARDATA_ANY(flat), size);
    if (PointerGetDatum(flat) != value)
        pfree(flat);
    open->memory = memory;
    open->header = *header;
    open->model = model_decode(runtime, bytes, size);
    open->options = model_options(&open->model);
    MemoryContextSwitchTo(caller);

    ereport(DEBUG1, errmsg_internal("nnmf: parsed a model of " INT64_FORMAT " bytes", size));
    MemoryContextSetParent(memory->heap.context, TopMemoryContext);
    dlist_push_head(&cached, &open->link);
    return open;
}

static void unpin(void *argument)
{
    ((OpenModel *)argument)->pins--;
}

static OpenModel *open_with_header(Job *job, Datum value, ModelHeader header)
{
    OpenModel *open = find(&header);

    if (!open) {
        open = parse(job, value, &header);
        evict_beyond_limit();
    }
    dlist_move_head(&cached, &open->link);
    job_on_end(job, unpin, open);
    open->pins++;
    return open;
}

OpenModel *model_open(Job *job, FunctionCallInfo fcinfo, int argument)
{
    return open_with_header(job, PG_GETARG_DATUM(argument), header_of_argument(fcinfo, argument));
}

OpenModel *model_open_value(Job *job, Datum value)
{
    return open_with_header(job, value, model_header(value));
}

/* Memory for a new part. A cancel or an error drops it with the caller's context. */
static Job *begin_part(const OpenModel *open)
{
    Job *part = job_create(CurrentMemoryContext, 1);

    part->heap.used = open->memory->heap.used;
    return part;
}

void model_adopt(OpenModel *open, const Job *part, size_t bytes)
{
    MemoryContextSetParent(part->heap.context, open->memory->heap.context);
    open->memory->heap.used += bytes;
    evict_beyond_limit();
}

static void keep_part(OpenModel *open, const Job *part)
{
    model_adopt(open, part, part->heap.used - open->memory->heap.used);
}

const Basis *model_basis(OpenModel *open)
{
    if (!open->basis.values.values) {
        Job *part = begin_part(open);

        open->basis = basis_unpack(&part->runtime, &open->model.basis, open->model.n_features,
                                   open->model.rank);
        keep_part(open, part);
    }
    return &open->basis;
}

const Projector *model_projector(OpenModel *open)
{
    if (!open->projector) {
        const Basis *basis = model_basis(open);
        Job *part = begin_part(open);

        open->projector =
            projector_create(&part->runtime, basis, options_objective(&open->options));
        keep_part(open, part);
    }
    return open->projector;
}

const Interner *model_features(OpenModel *open)
{
    if (!open->features) {
        Job *part = begin_part(open);

        open->features =
            interner_of(&part->runtime, open->model.feature_names, open->model.n_features);
        keep_part(open, part);
    }
    return open->features;
}

const NeighborIndex *model_neighbors(OpenModel *open, Metric metric)
{
    if (!open->neighbors[metric]) {
        const Labels *labels = &open->model.labels;
        Job *part = begin_part(open);
        Runtime *runtime = &part->runtime;
        Basis scores =
            basis_unpack(runtime, &labels->example_scores, labels->n_examples, open->model.rank);

        factor_scale(runtime, &scores.values, scores.scales);
        open->neighbors[metric] = neighbor_index_create(runtime, &scores.values, metric);
        factor_release(runtime, &scores.values);
        keep_part(open, part);
    }
    return open->neighbors[metric];
}
