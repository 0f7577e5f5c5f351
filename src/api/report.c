/* report and report_on: a model, or rows as it sees them, as a page. */
#include "postgres.h"

#include <math.h>

#include "api/call.h"
#include "report/report.h"

static void refuse_options(const char *problem)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", problem),
            errhint("report takes \"title\", and for flat images \"shape\": [height, width]. "
                    "report_on takes \"title\" and \"time\"."));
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

    if (!is_dense(&model->rules.input))
        refuse_options(psprintf("option \"shape\" does not apply to %s data",
                                input_kind_name(&model->rules.input)));
    if (height * width != model->n_features)
        refuse_options(
            psprintf("option \"shape\" gives %.15g pixels, but the model has %d features",
                     height * width, model->n_features));
    return (Shape){2, {(int32)height, (int32)width}};
}

typedef struct ReportOptions {
    Shape shape;
    const char *title, *time; /* UTF-8 */
} ReportOptions;

/* Each function has one option beside the title. */
static ReportOptions read_options(Jsonb *object, const Model *model, const char *own)
{
    ReportOptions options = {*model_shape(model)};
    JsonbValue key, value;

    if (!object)
        return options;
    if (!JB_ROOT_IS_OBJECT(object))
        refuse_options("options must be a JSON object");

    JsonbIterator *iterator = JsonbIteratorInit(&object->root);

    (void)JsonbIteratorNext(&iterator, &key, true);
    while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY) {
        const char *name = json_string(&key);

        if (strcmp(name, "title") != 0 && strcmp(name, own) != 0)
            refuse_options(psprintf("unknown option \"%s\"", name));
        (void)JsonbIteratorNext(&iterator, &value, true);
        if (value.type == jbvNull)
            continue;
        if (strcmp(name, "shape") == 0)
            options.shape = read_shape(&value, model);
        else if (value.type != jbvString)
            refuse_options(psprintf("option \"%s\" must be a string", name));
        else
            *(strcmp(name, "title") == 0 ? &options.title : &options.time) =
                to_utf8(json_string(&value));
    }
    return options;
}

SQL_FUNCTION(nnmf_report)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    OpenModel *open = model_argument(job, fcinfo, 0, SECTION(SUMMARY));
    ReportOptions options = read_options(jsonb_argument(fcinfo, 1), open->model, "shape");
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);
    const char *page = report_page(open, &options.shape, options.title);

    MemoryContextSwitchTo(caller);
    return CStringGetTextDatum(page);
}

SQL_FUNCTION(nnmf_report_on)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    OpenModel *open = model_argument(job, fcinfo, 0, SCORING_SECTIONS);
    ReportOptions options = read_options(jsonb_argument(fcinfo, 2), open->model, "time");
    Source *source = source_argument(job, fcinfo, 1);
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);
    const char *page = report_on_rows(open, source, options.title, options.time);

    MemoryContextSwitchTo(caller);
    return CStringGetTextDatum(page);
}
