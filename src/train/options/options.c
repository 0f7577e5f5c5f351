/* Options from and to JSON. */
#include "postgres.h"

#include <math.h>

#include "common/shortest_dec.h"
#include "utils/json.h"

#include "input/text/languages.h"
#include "miscadmin.h"
#include "train/options/conflicts.h"
#include "train/options/table.h"
#include "util/names.h"
#include "util/utf8.h"
#include "utils/numeric.h"

/* The part of a model's limit that features may fill, and what each needs beside its weights. */
#define FEATURES_SHARE 0.9
#define FEATURE_BYTES 48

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

static int compare_topics(const void *a, const void *b)
{
    return strcmp(((const Topic *)a)->name, ((const Topic *)b)->name);
}

/* A feature of a term table may be a number. */
static Strings read_seeds(const OptionSpec *spec, const JsonbValue *value)
{
    bool is_list = value->type == jbvBinary && JsonContainerIsArray(value->val.binary.data);
    Strings words = {is_list ? (int32)JsonContainerSize(value->val.binary.data) : 1};

    words.items = palloc(sizeof(char *) * words.count);
    for (int32 i = 0; i < words.count; i++) {
        const JsonbValue *word =
            is_list ? getIthJsonbValueFromContainer(value->val.binary.data, i) : value;

        if (word->type != jbvString && word->type != jbvNumeric)
            refuse_option_value(spec, "an object of names to arrays of words");
        words.items[i] = word->type == jbvString ? to_utf8(json_string(word))
                                                 : numeric_normalize(word->val.numeric);
        CHECK_FOR_INTERRUPTS();
    }
    return words;
}

static Topics read_topics(const OptionSpec *spec, const JsonbValue *value)
{
    if (value->type != jbvBinary || !JsonContainerIsObject(value->val.binary.data) ||
        JsonContainerSize(value->val.binary.data) > MAX_RANK)
        refuse_option_value(
            spec, "an object of at most " CppAsString2(MAX_RANK) " names to arrays of words");

    JsonbIterator *iterator = JsonbIteratorInit(value->val.binary.data);
    Topics topics = {.items = palloc(sizeof(Topic) * JsonContainerSize(value->val.binary.data))};
    JsonbValue name, words;

    (void)JsonbIteratorNext(&iterator, &name, true);
    while (JsonbIteratorNext(&iterator, &name, true) == WJB_KEY) {
        (void)JsonbIteratorNext(&iterator, &words, true);
        if (words.type != jbvNull)
            topics.items[topics.count++] =
                (Topic){to_utf8(json_string(&name)), read_seeds(spec, &words)};
    }
    qsort(topics.items, topics.count, sizeof(Topic), compare_topics);
    return topics;
}

static List *read_components(const OptionSpec *spec, const JsonbValue *value)
{
    bool is_list = value->type == jbvBinary && JsonContainerIsArray(value->val.binary.data);
    bool listed[MAX_RANK + 1] = {0};
    List *numbers = NIL;

    for (uint32 i = 0; i < (is_list ? JsonContainerSize(value->val.binary.data) : 1); i++) {
        double number =
            is_list ? json_number(getIthJsonbValueFromContainer(value->val.binary.data, i)) : NAN;

        if (!(number >= 1 && number <= MAX_RANK) || number != floor(number))
            refuse_option_value(spec, "an array of numbers of components");
        listed[(int)number] = true;
        CHECK_FOR_INTERRUPTS();
    }
    for (int number = 1; number <= MAX_RANK; number++)
        numbers = listed[number] ? lappend_int(numbers, number) : numbers;
    return numbers;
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
    case TYPE_TOPICS:
        *(Topics *)field = read_topics(spec, value);
        break;
    case TYPE_COMPONENTS:
        *(List **)field = read_components(spec, value);
        break;
    case TYPE_CHOICE:
        if (value->type != jbvString)
            refuse_option_value(spec, list_choices(spec->choices));
        *(int *)field = choice_by_name(psprintf("option \"%s\"", spec->name), spec->choices,
                                       json_string(value));
        break;
    }
}

/* Sets the options that a JSON object gives, and checks each value by itself. */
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

/* A seed word must never be dropped as a stop word, as a number or as too rare. */
static void keep_seeds(const Options *options, TextRules *text)
{
    const Topics *topics = &options->seed_words;
    Strings *kept = &text->keep_words, *phrases = &text->seed_phrases;
    int64 room = options->keep_words.count;

    for (int32 t = 0; t < topics->count; t++)
        room += topics->items[t].words.count;
    *kept = (Strings){0, palloc(sizeof(char *) * room)};
    *phrases = (Strings){0, palloc(sizeof(char *) * room)};
    for (; kept->count < options->keep_words.count; kept->count++)
        kept->items[kept->count] = options->keep_words.items[kept->count];
    for (int32 t = 0; has_text(&options->rules.input) && t < topics->count; t++) {
        for (int32 i = 0; i < topics->items[t].words.count; i++) {
            const char *seed = topics->items[t].words.items[i];
            Strings *list = strchr(seed, ' ') ? phrases : kept;

            list->items[list->count++] = seed;
        }
    }
}

void options_resolve(Runtime *runtime, Options *options, const MethodSpec *method,
                     InputBlocks input, bool labelled)
{
    options->method = method;
    options->rules.input = input;
    options->rules.text.reader = NEWEST_TEXT_READER;
    options->rules.text.stemmers = STEMMERS;
    options->rules.text.marks_negations =
        method->family->has_topics && has_text(&input) && !options->rules.text.keep_stop_words;
    options->rules.text.finds_languages = !option_is_given(options, OPTION_LANGUAGE);
    keep_seeds(options, &options->rules.text);
    /* Rules are stored with a language even if they are not for text. */
    if (!has_text(&input))
        options->rules.text.language = ENGLISH;
    options->rules.objective.signed_scores =
        method->solvers[0] && method->solvers[0]->signed_scores;
    options_settle(options, 0, 0, labelled);
    options_check_combination(options);
    options->rules.input = copy_blocks(runtime, &input);
    options->rules.input.items->weighting = options->weighting;
    options->pruning.by_labels = method->family->rank == RANK_OF_LABELS;
}

void options_settle(Options *options, int64 n_samples, double total_count, bool labelled)
{
    options->n_samples = n_samples;
    options->total_count = total_count;
    options->labelled = labelled;
    options_check_given(options);
    options_fill_defaults(options);
}

void options_limit_features(Options *options, int32 n_labels, int32 n_features)
{
    Precision precision = options->method->family->precision[has_idf(&options->rules.input)];
    double bytes_each = n_labels * ((double)real_size(precision) + 1.0 / 8) + FEATURE_BYTES;
    int64 room = (int64)(FEATURES_SHARE * MAX_MODEL_BYTES / bytes_each);

    if (options->pruning.by_labels && options->pruning.max_features == 0 && n_features > room)
        options->pruning.max_features = room;
}

Options options_parse(Jsonb *object)
{
    Options options = {0};

    if (object)
        read_object(object, &options);
    return options;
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

static void write_topics(StringInfo json, const Topics *topics)
{
    for (int i = 0; i < topics->count; i++) {
        appendStringInfoChar(json, i > 0 ? ',' : '{');
        escape_json(json, topics->items[i].name);
        appendStringInfoChar(json, ':');
        write_strings(json, &topics->items[i].words);
    }
    appendStringInfoString(json, topics->count > 0 ? "}" : "null");
}

static void write_components(StringInfo json, const List *numbers)
{
    for (int i = 0; i < list_length(numbers); i++)
        appendStringInfo(json, "%c%d", i > 0 ? ',' : '[', list_nth_int(numbers, i));
    appendStringInfoString(json, numbers ? "]" : "null");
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
    case TYPE_TOPICS:
        write_topics(json, field);
        break;
    case TYPE_COMPONENTS:
        write_components(json, *(List *const *)field);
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

        if (id != OPTION_VERBOSE && id != OPTION_DECAY && wanted & BIT(id) &&
            method_takes(options->method, spec) && input_takes(&options->rules.input, spec)) {
            appendStringInfo(json, "%s\"%s\":", json->len > 1 ? "," : "", spec->name);
            write_value(json, spec, option_field(options, id));
        }
    }
    appendStringInfoChar(json, '}');
    return json->data;
}

const char *options_replace(const char *json, const Options *options, OptionId id)
{
    StringInfo change = makeStringInfo();

    appendStringInfo(change, "{\"%s\":", option_specs[id].name);
    write_value(change, &option_specs[id], option_field(options, id));
    appendStringInfoChar(change, '}');

    Jsonb *merged =
        DatumGetJsonbP(DirectFunctionCall2(jsonb_concat, JsonbPGetDatum(parse_stored_json(json)),
                                           JsonbPGetDatum(parse_stored_json(change->data))));

    return to_utf8(JsonbToCString(NULL, &merged->root, (int)VARSIZE(merged)));
}
