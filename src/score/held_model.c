#include "postgres.h"

#include "score/held_model.h"

#include "fmgr.h"
#include "utils/expandeddatum.h"

#include "score/open_model.h"

typedef struct HeldModel {
    ExpandedObjectHeader header;
    const struct varlena *bytes;
} HeldModel;

static Size flat_size(ExpandedObjectHeader *header)
{
    return VARSIZE(((HeldModel *)header)->bytes);
}

static void flatten(ExpandedObjectHeader *header, void *result, Size size)
{
    memcpy(result, ((HeldModel *)header)->bytes, size);
}

static const ExpandedObjectMethods held_methods = {flat_size, flatten};

Datum hold_model(Datum stored, const ModelHeader *header)
{
    Job *job = job_create(CurrentMemoryContext, 1);
    HeldModel *held = ALLOCATE(&job->runtime, HeldModel, 1);

    held->bytes = (struct varlena *)DatumGetPointer(
        model_whole(model_open(job, stored, header, SECTION(SUMMARY))));
    EOH_init_header(&held->header, &held_methods, job->heap.context);
    return EOHPGetRWDatum(&held->header);
}

Datum held_model_bytes(Datum value)
{
    if (!VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value)) ||
        DatumGetEOHP(value)->eoh_methods != &held_methods)
        return value;
    return PointerGetDatum(((HeldModel *)DatumGetEOHP(value))->bytes);
}
