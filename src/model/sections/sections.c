#include "postgres.h"

#include "utils/memutils.h"

#include "model/checks.h"
#include "model/sections/sections.h"
#include "model/states.h"
#include <float.h>

void codec_dimensions(Codec *codec, Model *model)
{
    if (codec->mode == CODEC_READ)
        model->rules.input = lone_block(codec->runtime, (InputBlock){0});

    InputBlock *block = model->rules.input.items;

    codec_choice(codec, &block->kind, N_FIRST_KINDS);
    codec_int32(codec, &model->rank);
    codec_int32(codec, &model->n_features);

    int64 size = codec_shape(codec, &block->shape);

    /* A feature can take one bit here and 32 in memory. No array or list of names has more. */
    require_intact(codec,
                   model->rank >= 1 && model->rank <= MAX_RANK && model->n_features >= 1 &&
                       model->n_features <= (int32)MaxArraySize,
                   "Its rank or number of features is out of range.");
    require_intact(codec, (block->shape.n_dimensions > 0) == (block->kind == KIND_DENSE),
                   "Its shape does not suit its kind.");
    require_intact(codec, block->kind != KIND_DENSE || size == model->n_features,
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
    const char *method = model->method ? model->method->name : NULL;

    codec_string(codec, &method);
    model->method = stored_method(method);
    require_intact(codec, model->method,
                   "Its method is unknown, or belongs to a later release of nnmf.");
    codec_dimensions(codec, model);
    codec_flag(codec, &model->fitted);
    require_suited(codec, model->fitted == (family_of(model)->rank != RANK_OF_SAMPLES));
    if (model->fitted)
        codec_fit_totals(codec, &model->fit);
    codec_string(codec, &model->options);
    codec_string(codec, &model->given_options);
}

static void codec_model_rules(Codec *codec, Model *model)
{
    codec_rules(codec, &model->rules);
}

static bool is_never_written(const Model *model)
{
    return false;
}

/* Release 0.2.0 stored names and shares where later ones store whole records. */
static void read_names(Codec *codec, Model *model)
{
    read_component_names(codec, model, NULL);
    for (int c = 0; model->fitted && c < model->rank; c++)
        codec_double(codec, &model->components[c].share);
}

static void codec_components(Codec *codec, Model *model)
{
    if (codec->mode == CODEC_READ)
        model->components = ALLOCATE(codec->runtime, Component, model->rank);
    codec_flag(codec, &model->is_edited);
    for (Component *each = model->components; each < model->components + model->rank; each++) {
        codec_optional_string(codec, &each->name);
        codec_optional_string(codec, &each->title);
        codec_double(codec, &each->share);
        codec_flag(codec, &each->is_fixed);
        codec_flag(codec, &each->is_seeded);
        if (each->is_seeded)
            codec_string_list(codec, &each->seeds);
    }
}

static void codec_history(Codec *codec, Model *model)
{
    codec_doubles(codec, &model->fit.objectives, model->fit.iterations);
}

static void codec_features(Codec *codec, Model *model)
{
    if (codec_present(codec, model->feature_names) || !is_dense(&model->rules.input))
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

static bool has_stale_examples(const Model *model)
{
    return model->labels.are_stale;
}

/* The section has no bytes, and says all by being there. */
static void codec_stale(Codec *codec, Model *model)
{
    model->labels.are_stale = true;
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

static bool has_example_ids(const Model *model)
{
    return model->labels.example_ids;
}

static void codec_example_ids(Codec *codec, Model *model)
{
    codec_strings(codec, &model->labels.example_ids, model->labels.n_examples, false);
}

static bool is_scored_by_state(const Model *model)
{
    return scores_by_state(family_of(model));
}

static bool has_decision(const Model *model)
{
    return model->state && is_scored_by_state(model);
}

static void codec_decision(Codec *codec, Model *model)
{
    codec_state_for_scoring(codec, family_of(model), &model->state, model->rank);
}

static void codec_basis(Codec *codec, Model *model)
{
    require_suited(codec, codec->mode != CODEC_READ || model->state || !is_scored_by_state(model));
    codec_packed(codec, &model->basis, model->n_features, model->rank);
}

static bool has_learned(const Model *model)
{
    return has_state_for_updates(family_of(model), model->state);
}

/* A state that only updates need is stored apart, so that scoring does not fetch it. */
static void codec_learned(Codec *codec, Model *model)
{
    codec_state_for_updates(codec, family_of(model), &model->state, model->rank, model->n_features);
}

static bool has_waiting(const Model *model)
{
    return model->waiting.count > 0;
}

static void read_named_waiting(Codec *codec, Model *model)
{
    read_waiting_names(codec, &model->waiting);
}

static void codec_model_waiting(Codec *codec, Model *model)
{
    codec_waiting(codec, &model->waiting);
}

static bool has_source(const Model *model)
{
    return model->least_weight > 0;
}

static void codec_source(Codec *codec, Model *model)
{
    codec_numbers(codec, &model->least_weight, 1, DBL_TRUE_MIN, MAX_SAMPLE_WEIGHT);
    codec_count(codec, &model->source_size.n_filled, PG_INT64_MAX);
    codec_count(codec, &model->source_size.n_labelled, PG_INT64_MAX);
}

static bool has_ancestry(const Model *model)
{
    return model->ancestry.count > 0;
}

static void codec_model_ancestry(Codec *codec, Model *model)
{
    codec_ancestry(codec, &model->ancestry);
}

static bool has_dropped(const Model *model)
{
    return model->n_dropped > 0;
}

static void codec_dropped(Codec *codec, Model *model)
{
    codec_choice(codec, &model->n_dropped, model->rank);
    require_suited(codec, family_of(model)->pass_on);
}

static bool has_columns(const Model *model)
{
    return is_mixed(&model->rules.input);
}

static void codec_columns(Codec *codec, Model *model)
{
    codec_further_blocks(codec, &model->rules.input, model->n_features);
    for (int32 b = 1; b < model->rules.input.count; b++)
        require_suited(codec, model->rules.input.items[b].weight > 0 &&
                                  family_takes(family_of(model), model->rules.input.items[b].kind));
}

static bool has_found_rank(const Model *model)
{
    return model->found.rank > 0;
}

static void codec_found_rank(Codec *codec, Model *model)
{
    FoundRank *found = &model->found;

    codec_choice(codec, &found->rank, MAX_RANK + 1);
    if (codec_present(codec, found->counts)) {
        codec_numbers(codec, &found->total, 1, DBL_TRUE_MIN, MAX_MAGNITUDE);
        codec_amounts(codec, &found->counts, model->n_features);
    }
}

const Section sections[N_SECTIONS] = {
    [SECTION_SUMMARY] = {"summ", codec_summary},
    [SECTION_DROPPED] = {"drop", codec_dropped, .is_in = has_dropped},
    [SECTION_COLUMNS] = {"cols", codec_columns, .is_in = has_columns},
    [SECTION_RULES] = {"rule", codec_model_rules},
    [SECTION_NAMES] = {"comp", read_names, .is_in = is_never_written},
    [SECTION_COMPONENTS] = {"cmpt", codec_components, .needs = SECTION(NAMES)},
    [SECTION_HISTORY] = {"hist", codec_history},
    [SECTION_FEATURES] = {"feat", codec_features},
    [SECTION_SPELLINGS] = {"spel", codec_spellings, .is_in = has_spellings},
    [SECTION_SAMPLE_COUNTS] = {"freq", codec_sample_counts, .is_in = has_sample_counts},
    [SECTION_LABELS] = {"labl", codec_labels},
    [SECTION_STALE] = {"stal", codec_stale, .is_in = has_stale_examples},
    [SECTION_EXAMPLES] = {"exam", codec_examples, .needs = SECTION(LABELS)},
    [SECTION_EXAMPLE_IDS] = {"exid", codec_example_ids, SECTION(LABELS), has_example_ids},
    [SECTION_DECISION] = {"deci", codec_decision, .is_in = has_decision},
    [SECTION_BASIS] = {"base", codec_basis, .needs = SECTION(DECISION)},
    [SECTION_LEARNED] = {"lern", codec_learned, SECTION(DECISION), has_learned},
    [SECTION_WAITING_NAMES] = {"wait", read_named_waiting, .is_in = is_never_written},
    [SECTION_WAITING] = {"wtng", codec_model_waiting, SECTION(WAITING_NAMES), has_waiting},
    [SECTION_SOURCE] = {"srce", codec_source, .is_in = has_source},
    [SECTION_ANCESTRY] = {"ancs", codec_model_ancestry, .is_in = has_ancestry},
    [SECTION_FOUND_RANK] = {"rank", codec_found_rank, .is_in = has_found_rank},
};
