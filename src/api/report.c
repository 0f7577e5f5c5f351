/* report and report_on: a model, or rows as it sees them, as a page. */
#include "postgres.h"

#include <math.h>

#include "api/call.h"
#include "report/report.h"

static void refuse_options(const char *problem)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", problem),
            errhint("report takes \"title\", and for flat images \"shape\": [height, width]. "
                    "report_on takes \"title\", \"time\", \"by\" and \"measure\"."));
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
    const char *title, *facets[N_FACETS]; /* UTF-8 */
} ReportOptions;

/* Returns where the option with this name goes if it is a string, or else NULL. */
static const char **string_option(ReportOptions *options, const char *name, bool of_rows)
{
    for (Facet facet = 0; of_rows && facet < N_FACETS; facet++)
        if (strcmp(name, facet_options[facet]) == 0)
            return &options->facets[facet];
    return strcmp(name, "title") == 0 ? &options->title : NULL;
}

static ReportOptions read_options(Jsonb *object, const Model *model, bool of_rows)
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

        const char **string = string_option(&options, name, of_rows);

        if (!string && (of_rows || strcmp(name, "shape") != 0))
            refuse_options(psprintf("unknown option \"%s\"", name));
        (void)JsonbIteratorNext(&iterator, &value, true);
        if (value.type == jbvNull)
            continue;
        if (!string)
            options.shape = read_shape(&value, model);
        else if (value.type != jbvString)
            refuse_options(psprintf("option \"%s\" must be a string", name));
        else
            *string = to_utf8(json_string(&value));
    }
    return options;
}

SQL_FUNCTION(nnmf_report)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    OpenModel *open = model_argument(job, fcinfo, 0, SECTION(SUMMARY));
    ReportOptions options = read_options(jsonb_argument(fcinfo, 1), open->model, false);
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
    ReportOptions options = read_options(jsonb_argument(fcinfo, 2), open->model, true);
    Source *source = source_argument(job, fcinfo, 1);
    MemoryContext caller = MemoryContextSwitchTo(job->heap.context);
    const char *page = report_on_rows(open, source, options.title, options.facets);

    MemoryContextSwitchTo(caller);
    return CStringGetTextDatum(page);
}
