/* report: a model as a page. */
#include "postgres.h"

#include <math.h>

#include "api/call.h"
#include "report/report.h"

static void refuse_options(const char *problem)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", problem),
            errhint("A report's only option is for flat images: {\"shape\": [height, width]}."));
}

static double side_of(const JsonbValue *shape, uint32 index)
{
    bool is_pair = shape->type == jbvBinary && JsonContainerIsArray(shape->val.binary.data) &&
                   JsonContainerSize(shape->val.binary.data) == 2;
    const JsonbValue *side =
        is_pair ? getIthJsonbValueFromContainer(shape->val.binary.data, index) : NULL;
    double length = side ? json_number(side) : NAN;

    if (!(length >= 1) || length != floor(length))
        refuse_options("option \"shape\" must be two positive integers");
    return length;
}

static Shape read_shape(const JsonbValue *value, const Model *model)
{
    double height = side_of(value, 0), width = side_of(value, 1);

    if (model->kind != KIND_DENSE)
        refuse_options(
            psprintf("option \"shape\" does not apply to %s data", kind_names[model->kind]));
    if (height * width != model->n_features)
        refuse_options(
            psprintf("option \"shape\" gives %.15g pixels, but the model has %d features",
                     height * width, model->n_features));
    return (Shape){2, {(int32)height, (int32)width}};
}

static Shape shape_of(Jsonb *options, const Model *model)
{
    Shape shape = model->shape;
    JsonbValue key, value;

    if (!options)
        return shape;
    if (!JB_ROOT_IS_OBJECT(options))
        refuse_options("options must be a JSON object");

    JsonbIterator *iterator = JsonbIteratorInit(&options->root);

    (void)JsonbIteratorNext(&iterator, &key, true);
    while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY) {
        const char *name = json_string(&key);

        if (strcmp(name, "shape") != 0)
            refuse_options(psprintf("unknown option \"%s\"", name));
        (void)JsonbIteratorNext(&iterator, &value, true);
        if (value.type != jbvNull)
            shape = read_shape(&value, model);
    }
    return shape;
}

SQL_FUNCTION(nnmf_report)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    OpenModel *open = model_argument(job, fcinfo, 0, SECTION(SUMMARY));
    Shape shape = shape_of(jsonb_argument(fcinfo, 1), open->model);
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);
    const char *page = report_page(&job->runtime, model_unpacked(open), &shape);

    MemoryContextSwitchTo(caller);
    return CStringGetTextDatum(page);
}
