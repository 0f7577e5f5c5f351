#include "postgres.h"

#include "model/checks.h"
#include "model/format_1.h"
#include "model/sections/sections.h"
#include "util/names.h"
#include "util/utf8.h"

/* This file has its own lists of names, so that no change to the options can alter the format. */
static const char *const method_names[] = {"from_basis", "hals",   "anls",     "mu",
                                           "onmf_l",     "onmf_r", "centroid", "ganmf"};

#define FIT_TOTALS_BYTES ((int64)(6 * sizeof(int64) + 2 * sizeof(int32)))

static int32 read_choice(Jsonb *options, const char *key, const char *const *names)
{
    const char *name = json_string_member(options, key);

    return name ? choice_by_name(key, names, name) : 0;
}

static double read_number(const Codec *codec, Jsonb *options, const char *key, double otherwise)
{
    const JsonbValue *value = json_member(options, key, jbvNumeric);
    double number = value ? json_number(value) : otherwise;

    check_range(codec, &number, 1, 0, PG_INT32_MAX);
    return number;
}

/* The rules are only in the options' JSON, which lacks those that did not apply to the model. */
static Rules read_rules(const Codec *codec, const Model *model)
{
    check_strings(codec, &model->options, 1);

    Jsonb *options = parse_stored_json(model->options);
    const char *language = json_string_member(options, "language");
    const char *shard = json_string_member(options, "shard");
    const JsonbValue *stop_words = json_member(options, "stop_words", jbvBinary);
    Rules rules = {
        .input = model->rules.input,
        .negatives = read_choice(options, "negatives", NAMES("error", "clip", "allow")),
        .missing = read_choice(options, "missing", NAMES("error", "ignore", "absent")),

        .text.reader = 1,
        .text.stemmers = 14,
        .text.ngrams = (int64)read_number(codec, options, "ngrams", 1),
        .text.language = language ? to_utf8(language) : "pg_catalog.english",
        .shard = shard ? to_utf8(shard) : NULL,
        .objective.signed_scores = strcmp(model->method->name, "onmf_l") == 0,
        .objective.loss = read_choice(options, "loss", NAMES("frobenius", "kl")),
        .objective.l1_basis = read_number(codec, options, "l1_basis", 0),
        .objective.l1_scores = read_number(codec, options, "l1_scores", 0),
        .objective.l2_scores = read_number(codec, options, "l2_scores", 0),
        .neighbors = (int64)read_number(codec, options, "neighbors", 10),
        .metric = read_choice(options, "metric", NAMES("cosine", "l2")),
    };

    rules.input.items->weighting =
        read_choice(options, "weighting", NAMES("none", "tfidf", "log_tfidf"));
    require_intact(codec, !stop_words || json_strings(stop_words, &rules.text.stop_words),
                   "Its stop words are no strings.");
    return rules;
}

static void read_labels(Codec *codec, Model *model)
{
    Labels *labels = &model->labels;

    codec_int32(codec, &labels->n_names);
    codec_strings(codec, &labels->names, labels->n_names, false);
    if (family_of(model)->rank == RANK_OF_LABELS)
        codec_label_numbers(codec, &labels->of_components, model->rank, labels->n_names);
    codec_int32(codec, &labels->n_examples);
    codec_strings(codec, &labels->example_ids, labels->n_examples, false);
    codec_label_numbers(codec, &labels->of_examples, labels->n_examples, labels->n_names);
    if (labels->n_examples > 0)
        codec_packed(codec, &labels->example_scores, labels->n_examples, model->rank);
}

static void read_method(Codec *codec, Model *model)
{
    int32 method = 0;

    codec_choice(codec, &method, lengthof(method_names));
    model->method = stored_method(method_names[method]);
    model->fitted = method > 0;
    codec_dimensions(codec, model);
}

bool format_1_read_summary(Codec *codec, Model *model)
{
    const char **options[] = {&model->options, &model->given_options};

    read_method(codec, model);
    for (size_t i = 0; i < lengthof(options); i++) {
        int64 room = codec->size - codec->position - FIT_TOTALS_BYTES;

        if (room <= 0 || !memchr(codec->bytes + codec->position, '\0', room))
            return false;
        codec_string(codec, options[i]);
    }
    if (model->fitted)
        codec_fit_totals(codec, &model->fit);
    return true;
}

void format_1_read(Codec *codec, Model *model)
{
    double *shares = NULL;

    read_method(codec, model);
    codec_string(codec, &model->options);
    model->rules = read_rules(codec, model);
    codec_string(codec, &model->given_options);
    if (model->fitted) {
        codec_fit_totals(codec, &model->fit);
        codec_doubles(codec, &model->fit.objectives, model->fit.iterations);
        codec_doubles(codec, &shares, model->rank);
    }
    read_component_names(codec, model, shares);
    if (codec_present(codec, false) || !is_dense(&model->rules.input))
        codec_strings(codec, &model->feature_names, model->n_features, false);
    if (codec_present(codec, false))
        codec_strings(codec, &model->displays, model->n_features, true);
    if (codec_present(codec, false))
        codec_doubles(codec, &model->idf, model->n_features);
    read_labels(codec, model);
    codec_packed(codec, &model->basis, model->n_features, model->rank);
}
