#include "postgres.h"

#include "model/checks.h"
#include "model/format_1.h"
#include "util/names.h"
#include "util/utf8.h"

/* This file has its own lists of names, so that no change to the options can alter the format. */
static const char *const methods[] = {"from_basis", "hals",     "anls",  "mu", "onmf_l",
                                      "onmf_r",     "centroid", "ganmf", NULL};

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
        .negatives = read_choice(options, "negatives", NAMES("error", "clip", "allow")),
        .missing = read_choice(options, "missing", NAMES("error", "ignore", "absent")),
        .weighting = read_choice(options, "weighting", NAMES("none", "tfidf", "log_tfidf")),
        .text.reader = 1,
        .text.ngrams = (int64)read_number(codec, options, "ngrams", 1),
        .text.language = language ? to_utf8(language) : "pg_catalog.english",
        .shard = shard ? to_utf8(shard) : NULL,
        .objective.signed_scores = strcmp(model->method, "onmf_l") == 0,
        .objective.loss = read_choice(options, "loss", NAMES("frobenius", "kl")),
        .objective.l1_basis = read_number(codec, options, "l1_basis", 0),
        .objective.l1_scores = read_number(codec, options, "l1_scores", 0),
        .objective.l2_scores = read_number(codec, options, "l2_scores", 0),
        .neighbors = (int64)read_number(codec, options, "neighbors", 10),
        .metric = read_choice(options, "metric", NAMES("cosine", "l2")),
    };

    require_intact(codec, !stop_words || json_strings(stop_words, &rules.text.stop_words),
                   "Its stop words are no strings.");
    return rules;
}

static void codec_dimensions(Codec *codec, Model *model)
{
    int32 method = model->method ? choice_by_name("method", methods, model->method) : 0;

    codec_choice(codec, &method, lengthof(methods) - 1);
    model->method = methods[method];
    model->fitted = method > 0;
    codec_choice(codec, &model->kind, N_KINDS);
    codec_int32(codec, &model->rank);
    codec_int32(codec, &model->n_features);

    int64 size = codec_shape(codec, &model->shape);

    require_intact(codec, model->rank >= 1 && model->rank <= MAX_RANK && model->n_features >= 1,
                   "Its rank or number of features is out of range.");
    require_intact(codec, (model->shape.n_dimensions > 0) == (model->kind == KIND_DENSE),
                   "Its shape does not suit its kind.");
    require_intact(codec, model->kind != KIND_DENSE || size == model->n_features,
                   "Its shape does not match its number of features.");
}

static void codec_fit_facts(Codec *codec, FitFacts *fit, int rank)
{
    codec_int64(codec, &fit->n_samples);
    codec_int64(codec, &fit->n_empty_samples);
    codec_int64(codec, &fit->n_nonzeros);
    codec_double(codec, &fit->objective);
    codec_double(codec, &fit->error);
    codec_double(codec, &fit->relative_error);
    codec_int32(codec, &fit->converged);
    codec_int32(codec, &fit->iterations);
    codec_doubles(codec, &fit->objectives, fit->iterations);
    codec_doubles(codec, &fit->shares, rank);
}

static void codec_label_numbers(Codec *codec, int32 **numbers, int32 count, int32 n_names)
{
    codec_int32s(codec, numbers, count);
    for (int32 i = 0; codec->mode == CODEC_READ && i < count; i++)
        require_intact(codec, (*numbers)[i] >= 0 && (*numbers)[i] < n_names,
                       "A label is out of range.");
}

static void codec_labels(Codec *codec, Model *model)
{
    Labels *labels = &model->labels;

    codec_int32(codec, &labels->n_names);
    codec_strings(codec, &labels->names, labels->n_names, false);
    if (strcmp(model->method, "centroid") == 0)
        codec_label_numbers(codec, &labels->of_components, model->rank, labels->n_names);
    codec_int32(codec, &labels->n_examples);
    codec_strings(codec, &labels->example_ids, labels->n_examples, false);
    codec_label_numbers(codec, &labels->of_examples, labels->n_examples, labels->n_names);
    if (labels->n_examples > 0)
        codec_packed(codec, &labels->example_scores, labels->n_examples, model->rank);
}

void codec_format_1(Codec *codec, Model *model)
{
    codec_dimensions(codec, model);
    codec_string(codec, &model->options);
    if (codec->mode == CODEC_READ)
        model->rules = read_rules(codec, model);
    codec_string(codec, &model->given_options);
    if (model->fitted)
        codec_fit_facts(codec, &model->fit, model->rank);
    codec_strings(codec, &model->component_names, model->rank, true);
    if (codec_present(codec, model->feature_names) || model->kind != KIND_DENSE)
        codec_strings(codec, &model->feature_names, model->n_features, false);
    if (codec_present(codec, model->displays))
        codec_strings(codec, &model->displays, model->n_features, true);
    if (codec_present(codec, model->idf))
        codec_doubles(codec, &model->idf, model->n_features);
    codec_labels(codec, model);
    codec_packed(codec, &model->basis, model->n_features, model->rank);
}
