/* Options from and to JSON. */
#include "postgres.h"

#include <math.h>

#include "common/shortest_dec.h"
#include "utils/json.h"

#include "train/options/conflicts.h"
#include "train/options/table.h"
#include "util/names.h"
#include "util/utf8.h"

static OptionId option_by_name(const char *name)
{
    const char *names[N_OPTIONS];

    for (int id = 0; id < N_OPTIONS; id++) {
        names[id] = option_specs[id].name;
        if (strcmp(name, names[id]) == 0)
            return (OptionId)id;
    }

    const char *meant = nearest_name(name, names, N_OPTIONS);

    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown option \"%s\"", name),
            meant ? errhint("Did you mean \"%s\"?", meant)
            : strcmp(name, "rank") == 0 || strcmp(name, "method") == 0
                ? errhint("Give it as an argument: %s => ...", name)
                : errhint("The view nnmf.options lists the options."));
    pg_unreachable();
}

static void refuse_option_value(const OptionSpec *spec, const char *expected)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("option \"%s\" must be %s", spec->name, expected),
            errhint("%s", spec->description));
}

static double read_number(const OptionSpec *spec, const JsonbValue *value)
{
    double number = json_number(value);

    if (!(number >= spec->minimum && number <= spec->maximum) ||
        (spec->type == TYPE_INTEGER && number != floor(number)))
        refuse_option_value(spec, psprintf("%s from %.16g to %.16g",
                                           spec->type == TYPE_INTEGER ? "an integer" : "a number",
                                           spec->minimum, spec->maximum));
    return number;
}

static void read_value(const OptionSpec *spec, const JsonbValue *value, void *field)
{
    switch (spec->type) {
    case TYPE_INTEGER:
        *(int64 *)field = (int64)read_number(spec, value);
        break;
    case TYPE_NUMBER:
        *(double *)field = read_number(spec, value);
        break;
    case TYPE_BOOLEAN:
        if (value->type != jbvBool)
            refuse_option_value(spec, "true or false");
        *(bool *)field = value->val.boolean;
        break;
    case TYPE_STRING:
        if (value->type != jbvString)
            refuse_option_value(spec, "a string");
        *(const char **)field = to_utf8(json_string(value));
        break;
    case TYPE_STRINGS:
        if (!json_strings(value, field))
            refuse_option_value(spec, "an array of strings");
        break;
    case TYPE_CHOICE:
        if (value->type != jbvString)
            refuse_option_value(spec, list_choices(spec->choices));
        *(int *)field = choice_by_name(psprintf("option \"%s\"", spec->name), spec->choices,
                                       json_string(value));
        break;
    }
}

static void read_object(Jsonb *object, Options *options)
{
    JsonbIterator *iterator = JsonbIteratorInit(&object->root);
    JsonbValue key, value;

    if (JsonbIteratorNext(&iterator, &key, true) != WJB_BEGIN_OBJECT)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("options must be a JSON object"), errhint("For example: '{\"seed\": 1}'."));
    while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY) {
        OptionId id = option_by_name(json_string(&key));

        (void)JsonbIteratorNext(&iterator, &value, true);
        if (value.type == jbvNull)
            continue;
        read_value(&option_specs[id], &value, option_field(options, id));
        options->given |= BIT(id);
    }
}

Options options_resolve(Jsonb *object, const MethodSpec *method, Kind kind, bool labelled)
{
    Options options = {.method = method, .kind = kind, .rules.text.reader = NEWEST_TEXT_READER};

    options.rules.objective.signed_scores = method->solvers[0] && method->solvers[0]->signed_scores;
    if (object)
        read_object(object, &options);
    options_settle(&options, 0, 0, labelled);
    options_check_combination(&options);
    return options;
}

void options_settle(Options *options, int64 n_samples, double total_weight, bool labelled)
{
    options->n_samples = n_samples;
    options->total_weight = total_weight;
    options->labelled = labelled;
    options_check_given(options);
    options_fill_defaults(options);
}

Rules options_columns(Jsonb *object)
{
    Options options = {0};

    if (object)
        read_object(object, &options);
    return options.rules;
}

Jsonb *options_merge(Jsonb *base, Jsonb *changes)
{
    if (!changes)
        return base;
    read_object(changes, &(Options){0});

    Datum merged =
        base ? DirectFunctionCall2(jsonb_concat, JsonbPGetDatum(base), JsonbPGetDatum(changes))
             : JsonbPGetDatum(changes);

    /* From PostgreSQL 18 it has a second argument, for nulls in arrays. */
    return DatumGetJsonbP(DirectFunctionCall2(jsonb_strip_nulls, merged, BoolGetDatum(false)));
}

static void write_strings(StringInfo json, const Strings *strings)
{
    appendStringInfoChar(json, '[');
    for (int i = 0; i < strings->count; i++) {
        appendStringInfoString(json, i > 0 ? "," : "");
        escape_json(json, strings->items[i]);
    }
    appendStringInfoChar(json, ']');
}

static void write_value(StringInfo json, const OptionSpec *spec, const void *field)
{
    switch (spec->type) {
    case TYPE_INTEGER:
        /* Below the range stands for "none". */
        if ((double)*(const int64 *)field < spec->minimum)
            appendStringInfoString(json, "null");
        else
            appendStringInfo(json, INT64_FORMAT, *(const int64 *)field);
        break;
    case TYPE_NUMBER:
        appendStringInfoString(json, double_to_shortest_decimal(*(const double *)field));
        break;
    case TYPE_BOOLEAN:
        appendStringInfoString(json, *(const bool *)field ? "true" : "false");
        break;
    case TYPE_STRING:
        if (*(const char *const *)field)
            escape_json(json, *(const char *const *)field);
        else
            appendStringInfoString(json, "null");
        break;
    case TYPE_STRINGS:
        write_strings(json, field);
        break;
    case TYPE_CHOICE:
        escape_json(json, spec->choices[*(const int *)field]);
        break;
    }
}

char *options_to_json(const Options *options, uint64 wanted)
{
    StringInfo json = makeStringInfo();

    appendStringInfoChar(json, '{');
    for (int id = 0; id < N_OPTIONS; id++) {
        const OptionSpec *spec = &option_specs[id];

        if (id != OPTION_VERBOSE && wanted & options->method->options & BIT(id) &&
            !(spec->not_for & BIT(options->kind)) && (options->labelled || !spec->needs_labels)) {
            appendStringInfo(json, "%s\"%s\":", json->len > 1 ? "," : "", spec->name);
            write_value(json, spec, option_field(options, id));
        }
    }
    appendStringInfoChar(json, '}');
    return json->data;
}
