#include "postgres.h"

#include "utils/memutils.h"

#include "model/sections/sections.h"

void codec_dimensions(Codec *codec, Model *model)
{
    codec_choice(codec, &model->kind, N_KINDS);
    codec_int32(codec, &model->rank);
    codec_int32(codec, &model->n_features);

    int64 size = codec_shape(codec, &model->shape);

    /* A feature can take one bit here and 32 in memory. No array or list of names has more. */
    require_intact(codec,
                   model->rank >= 1 && model->rank <= MAX_RANK && model->n_features >= 1 &&
                       model->n_features <= (int32)MaxArraySize,
                   "Its rank or number of features is out of range.");
    require_intact(codec, (model->shape.n_dimensions > 0) == (model->kind == KIND_DENSE),
                   "Its shape does not suit its kind.");
    require_intact(codec, model->kind != KIND_DENSE || size == model->n_features,
                   "Its shape does not match its number of features.");
}

void codec_fit_totals(Codec *codec, FitFacts *fit)
{
    codec_int64(codec, &fit->n_samples);
    codec_int64(codec, &fit->n_empty_samples);
    codec_int64(codec, &fit->n_nonzeros);
    codec_double(codec, &fit->objective);
    codec_double(codec, &fit->error);
    codec_double(codec, &fit->relative_error);
    codec_int32(codec, &fit->converged);
    codec_int32(codec, &fit->iterations);
}

void codec_label_numbers(Codec *codec, int32 **numbers, int32 count, int32 n_names)
{
    codec_int32s(codec, numbers, count);
    for (int32 i = 0; codec->mode == CODEC_READ && i < count; i++)
        require_intact(codec,
                       (*numbers)[i] >= (n_names > 0 ? 0 : NO_LABEL) && (*numbers)[i] < n_names,
                       "A label is out of range.");
}

static void codec_summary(Codec *codec, Model *model)
{
    codec_string(codec, &model->method);
    codec_dimensions(codec, model);
    model->fitted = codec_present(codec, model->fitted);
    if (model->fitted)
        codec_fit_totals(codec, &model->fit);
    codec_string(codec, &model->options);
    codec_string(codec, &model->given_options);
}

static void codec_model_rules(Codec *codec, Model *model)
{
    codec_rules(codec, &model->rules);
}

static void codec_components(Codec *codec, Model *model)
{
    codec_strings(codec, &model->component_names, model->rank, true);
    if (model->fitted)
        codec_doubles(codec, &model->fit.shares, model->rank);
}

static void codec_history(Codec *codec, Model *model)
{
    codec_doubles(codec, &model->fit.objectives, model->fit.iterations);
}

static void codec_features(Codec *codec, Model *model)
{
    if (codec_present(codec, model->feature_names) || model->kind != KIND_DENSE)
        codec_strings(codec, &model->feature_names, model->n_features, false);
    if (codec_present(codec, model->idf))
        codec_doubles(codec, &model->idf, model->n_features);
}

static bool has_spellings(const Model *model)
{
    return model->displays;
}

static void codec_spellings(Codec *codec, Model *model)
{
    codec_strings(codec, &model->displays, model->n_features, true);
}

static bool has_sample_counts(const Model *model)
{
    return model->sample_counts;
}

static void codec_sample_counts(Codec *codec, Model *model)
{
    codec_double(codec, &model->total_weight);
    codec_amounts(codec, &model->sample_counts, model->n_features);
}

static void codec_labels(Codec *codec, Model *model)
{
    Labels *labels = &model->labels;

    codec_int32(codec, &labels->n_names);
    codec_strings(codec, &labels->names, labels->n_names, false);
    if (codec_present(codec, labels->of_components))
        codec_label_numbers(codec, &labels->of_components, model->rank, labels->n_names);
    codec_choice(codec, &labels->n_examples, PG_INT32_MAX);
}

static void codec_examples(Codec *codec, Model *model)
{
    Labels *labels = &model->labels;

    codec_label_numbers(codec, &labels->of_examples, labels->n_examples, labels->n_names);
    if (codec_present(codec, labels->example_weights))
        codec_amounts(codec, &labels->example_weights, labels->n_examples);
    if (labels->n_examples > 0)
        codec_packed(codec, &labels->example_scores, labels->n_examples, model->rank);
}

static void codec_example_ids(Codec *codec, Model *model)
{
    codec_strings(codec, &model->labels.example_ids, model->labels.n_examples, false);
}

static void codec_basis(Codec *codec, Model *model)
{
    codec_packed(codec, &model->basis, model->n_features, model->rank);
}

static bool has_decision(const Model *model)
{
    return model->basis.decision.kind != DECISION_NONE;
}

static void codec_model_decision(Codec *codec, Model *model)
{
    codec_decision(codec, &model->basis, model->rank);
    require_intact(codec, has_decision(model), "It has an empty section.");
}

static bool has_learned(const Model *model)
{
    const PackedBasis *basis = &model->basis;

    return basis->learned.overlaps ||
           (basis->learned.sizes && basis->decision.kind == DECISION_NONE);
}

/* A mixture's sizes are part of its decision. */
static void codec_learned(Codec *codec, Model *model)
{
    Learned *learned = &model->basis.learned;

    require_intact(codec, model->basis.decision.kind == DECISION_NONE,
                   "A section does not suit its method.");
    if (codec_present(codec, learned->overlaps)) {
        codec_double(codec, &learned->norm);
        codec_doubles(codec, &learned->overlaps, (int64)model->rank * model->rank);
    } else {
        codec_doubles(codec, &learned->sizes, model->rank);
    }
}

static bool has_waiting(const Model *model)
{
    return model->waiting.count > 0;
}

static void codec_waiting(Codec *codec, Model *model)
{
    codec_int32(codec, &model->waiting.count);
    codec_strings(codec, &model->waiting.names, model->waiting.count, false);
    codec_amounts(codec, &model->waiting.sample_counts, model->waiting.count);
}

const Section sections[N_SECTIONS] = {
    [SECTION_SUMMARY] = {"summ", codec_summary},
    [SECTION_RULES] = {"rule", codec_model_rules},
    [SECTION_COMPONENTS] = {"comp", codec_components},
    [SECTION_HISTORY] = {"hist", codec_history},
    [SECTION_FEATURES] = {"feat", codec_features},
    [SECTION_SPELLINGS] = {"spel", codec_spellings, .is_in = has_spellings},
    [SECTION_SAMPLE_COUNTS] = {"freq", codec_sample_counts, .is_in = has_sample_counts},
    [SECTION_LABELS] = {"labl", codec_labels},
    [SECTION_EXAMPLES] = {"exam", codec_examples, .needs = SECTION(LABELS)},
    [SECTION_EXAMPLE_IDS] = {"exid", codec_example_ids, .needs = SECTION(LABELS)},
    [SECTION_DECISION] = {"deci", codec_model_decision, .is_in = has_decision},
    [SECTION_BASIS] = {"base", codec_basis, .needs = SECTION(DECISION)},
    [SECTION_LEARNED] = {"lern", codec_learned, .needs = SECTION(DECISION), .is_in = has_learned},
    [SECTION_WAITING] = {"wait", codec_waiting, .is_in = has_waiting},
};
