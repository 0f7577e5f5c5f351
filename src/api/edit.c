/* New models from old ones: merge_components, drop_components, split_component and update. */
#include "postgres.h"

#include "api/call.h"
#include "api/workarounds/workarounds.h"
#include "train/edits.h"
#include "train/update.h"

static List *components_argument(FunctionCallInfo fcinfo)
{
    ArrayIterator iterator = array_create_iterator(PG_GETARG_ARRAYTYPE_P(1), 0, NULL);
    List *components = NIL;
    Datum component;

    for (bool is_null; array_iterate(iterator, &component, &is_null);) {
        if (is_null)
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("components must not list a NULL"),
                    errhint("nnmf.assign() gives NULL for a sample with no known feature."));
        components = lappend_int(components, DatumGetInt32(component));
    }
    return components;
}

SQL_FUNCTION(nnmf_merge_components)
{
    return merge_components(model_argument(job, fcinfo, 0, SECTION(SUMMARY)),
                            components_argument(fcinfo));
}

SQL_FUNCTION(nnmf_drop_components)
{
    return drop_components(model_argument(job, fcinfo, 0, SECTION(SUMMARY)),
                           components_argument(fcinfo));
}

SQL_FUNCTION(nnmf_split_component)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    int32 component = count_argument(fcinfo, 1, "component", 1),
          parts = count_argument(fcinfo, 3, "parts", 2);

    return new_model_result(
        fcinfo, split_component(open, component, source_argument(job, fcinfo, 2), parts));
}

SQL_FUNCTION(nnmf_update)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    OpenModel *open = model_argument(job, fcinfo, 0, SECTION(SUMMARY));
    Datum updated =
        update_from_source(open, source_argument(job, fcinfo, 1), jsonb_argument(fcinfo, 2));

    return new_model_result(fcinfo, updated ? updated
                                            : PointerGetDatum(PG_DETOAST_DATUM_COPY(open->value)));
}
