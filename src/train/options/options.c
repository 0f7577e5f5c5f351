/* Options from and to JSON. */
#include "postgres.h"

#include <math.h>

#include "common/shortest_dec.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/varlena.h"

#include "train/options/table.h"
#include "util/utf8.h"

const char *nearest_name(const char *name, const char *const *candidates, int count)
{
    int length = (int)strlen(name), fewest_edits = Min(3, length / 2) + 1;
    const char *nearest = NULL;

    for (int i = 0; i < count && length < NAMEDATALEN; i++) {
        int edits = varstr_levenshtein(name, length, candidates[i], (int)strlen(candidates[i]), 1,
                                       1, 1, true);

        if (edits < fewest_edits) {
            fewest_edits = edits;
            nearest = candidates[i];
        }
    }
    return nearest;
}

static char *list_choices(const char *const *choices)
{
    StringInfo list = makeStringInfo();

    for (int i = 0; choices[i]; i++)
        appendStringInfo(list, "%s\"%s\"",
                         i == 0           ? ""
                         : choices[i + 1] ? ", "
                                          : " or ",
                         choices[i]);
    return list->data;
}

int choice_by_name(const char *what, const char *const *choices, const char *name)
{
    for (int i = 0; choices[i]; i++)
        if (pg_strcasecmp(name, choices[i]) == 0)
            return i;
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("invalid value for %s: \"%s\"", what, name),
            errhint("Use %s.", list_choices(choices)));
    pg_unreachable();
}

MethodId method_by_name(const char *name)
{
    return (MethodId)(METHOD_HALS + choice_by_name("method", method_names + METHOD_HALS, name));
}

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

static void refuse_value(const OptionSpec *spec, const char *expected)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("option \"%s\" must be %s", spec->name, expected),
            errhint("%s", spec->description));
}

Jsonb *parse_stored_json(const char *json)
{
    return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(from_utf8(json))));
}

double json_number(const JsonbValue *value)
{
    if (value->type != jbvNumeric)
        return NAN;
    return DatumGetFloat8(
        DirectFunctionCall1(numeric_float8_no_overflow, NumericGetDatum(value->val.numeric)));
}

static double read_number(const OptionSpec *spec, const JsonbValue *value)
{
    double number = json_number(value);

    if (!(number >= spec->minimum && number <= spec->maximum) ||
        (spec->type == TYPE_INTEGER && number != floor(number)))
        refuse_value(spec, psprintf("%s from %.0f to %.0f",
                                    spec->type == TYPE_INTEGER ? "an integer" : "a number",
                                    spec->minimum, spec->maximum));
    return number;
}

char *json_string(const JsonbValue *value)
{
    return pnstrdup(value->val.string.val, value->val.string.len);
}

static List *read_strings(const OptionSpec *spec, const JsonbValue *value)
{
    List *strings = NIL;

    if (value->type != jbvBinary || !JsonContainerIsArray(value->val.binary.data))
        refuse_value(spec, "an array of strings");

    JsonbIterator *iterator = JsonbIteratorInit(value->val.binary.data);
    JsonbValue element;

    (void)JsonbIteratorNext(&iterator, &element, true);
    while (JsonbIteratorNext(&iterator, &element, true) == WJB_ELEM) {
        if (element.type != jbvString)
            refuse_value(spec, "an array of strings");
        strings = lappend(strings, json_string(&element));
    }
    return strings;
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
            refuse_value(spec, "true or false");
        *(bool *)field = value->val.boolean;
        break;
    case TYPE_STRING:
        if (value->type != jbvString)
            refuse_value(spec, "a string");
        *(const char **)field = json_string(value);
        break;
    case TYPE_STRINGS:
        *(List **)field = read_strings(spec, value);
        break;
    case TYPE_CHOICE:
        if (value->type != jbvString)
            refuse_value(spec, list_choices(spec->choices));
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
        const OptionSpec *spec = &option_specs[id];

        (void)JsonbIteratorNext(&iterator, &value, true);
        if (value.type == jbvNull)
            continue;
        read_value(spec, &value, (char *)options + spec->offset);
        options->given |= BIT(id);
    }
}

Options options_resolve(Jsonb *object, MethodId method, Kind kind, bool labelled)
{
    Options options = options_defaults(method, kind);

    options.labelled = labelled;
    if (object)
        read_object(object, &options);
    options_check_given(&options);
    options_derive(&options);
    options_check_combination(&options);
    return options;
}

const char *options_shard(Jsonb *object)
{
    Options options = {0};

    if (object)
        read_object(object, &options);
    return options.shard;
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

static void write_strings(StringInfo json, const List *strings)
{
    appendStringInfoChar(json, '[');
    for (int i = 0; i < list_length(strings); i++) {
        appendStringInfoString(json, i > 0 ? "," : "");
        escape_json(json, list_nth(strings, i));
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
        write_strings(json, *(List *const *)field);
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

        if (id != OPTION_VERBOSE && wanted & BIT(id) && spec->methods & BIT(options->method) &&
            spec->kinds & BIT(options->kind) && (options->labelled || !spec->needs_labels)) {
            appendStringInfo(json, "%s\"%s\":", json->len > 1 ? "," : "", spec->name);
            write_value(json, spec, (const char *)options + spec->offset);
        }
    }
    appendStringInfoChar(json, '}');
    return json->data;
}
