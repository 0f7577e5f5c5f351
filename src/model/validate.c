/*
 * The checks of every value in a model. Reading it has checked only what memory safety depends on.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "model/checks.h"
#include "model/format.h"

/* This leaves room for all that an update can add. */
#define LARGEST_COUNT (PG_INT64_MAX / 2)

static void check_fit_facts(const Codec *codec, const Model *model)
{
    const FitFacts *fit = &model->fit;

    require_intact(codec,
                   fit->n_samples >= 1 && fit->n_empty_samples >= 0 &&
                       fit->n_empty_samples < fit->n_samples && fit->n_nonzeros >= 1 &&
                       (fit->n_nonzeros - 1) / model->n_features < fit->n_samples &&
                       (fit->converged == 0 || fit->converged == 1),
                   "Its counts contradict each other.");
    require_intact(codec, fit->n_samples <= LARGEST_COUNT && fit->n_nonzeros <= LARGEST_COUNT,
                   "Its counts are out of range.");
    require_intact(codec,
                   !(fit->objective < 0 || fit->error < 0 || fit->relative_error < 0 ||
                     isinf(fit->error) || isinf(fit->relative_error)),
                   "It holds a number that is out of range.");
    check_range(codec, fit->objectives, fit->iterations, 0, INFINITY);
}

static void check_components(const Codec *codec, const Model *model)
{
    for (const Component *each = model->components; each < model->components + model->rank;
         each++) {
        check_strings(codec, (const char *[]){each->name, each->title}, 2);
        check_strings(codec, each->seeds.items, each->seeds.count);
        check_range(codec, &each->share, 1, 0, 1);
        require_intact(codec, each->name || !each->is_seeded,
                       "A component has seed words but no name.");
        require_intact(
            codec, each < model->components + shown_rank(model) || (each->is_fixed && !each->name),
            "A dropped component is not fixed, or has a name.");
    }
}

/* Where components are labels, each label must have exactly one. */
static void check_labels(const Codec *codec, const Model *model)
{
    const Labels *labels = &model->labels;
    bool has_label[MAX_RANK] = {0};

    require_suited(codec,
                   (family_of(model)->rank == RANK_OF_LABELS) == (labels->of_components != NULL));
    require_suited(codec, !model_has_label_sets(model) || labels->n_examples == 0);
    for (int c = 0; labels->of_components && c < model->rank; c++) {
        require_intact(codec,
                       labels->n_names == model->rank && !has_label[labels->of_components[c]],
                       "Its components do not match its labels.");
        has_label[labels->of_components[c]] = true;
    }
}

void model_check(Runtime *runtime, const Model *model, const Subject *subject)
{
    const Codec *codec = &(Codec){subject, CODEC_READ, runtime};
    const Labels *labels = &model->labels;

    check_rules(codec, &model->rules);
    require_intact(codec, is_weighted(&model->rules.input) == (model->idf != NULL),
                   "Its weights do not match its weighting.");
    check_strings(codec, (const char *[]){model->options, model->given_options}, 2);
    require_intact(codec,
                   JB_ROOT_IS_OBJECT(parse_stored_json(model->options)) &&
                       JB_ROOT_IS_OBJECT(parse_stored_json(model->given_options)),
                   "Its options are no JSON object.");
    check_labels(codec, model);
    if (model->fitted)
        check_fit_facts(codec, model);
    check_components(codec, model);
    check_distinct_strings(codec, model->feature_names, model->n_features);
    check_strings(codec, model->displays, model->n_features);

    check_range(codec, model->waiting.sample_counts, model->waiting.count, 0, MAX_MAGNITUDE);
    check_range(codec, &model->total_weight, 1, 0, MAX_MAGNITUDE);
    check_range(codec, model->sample_counts, model->n_features, 0, MAX_MAGNITUDE);
    check_range(codec, model->found.counts, model->n_features, 0, MAX_MAGNITUDE);
    check_range(codec, labels->example_weights, labels->n_examples, DBL_TRUE_MIN,
                MAX_SAMPLE_WEIGHT);
    check_multipliers(codec, model->idf, model->n_features, &model->rules);
    check_learned(codec, family_of(model), &model->basis, model->state, &model->rules);
    check_distinct_strings(codec, labels->names, labels->n_names);
    check_distinct_strings(codec, labels->example_ids, labels->n_examples);
    if (labels->n_examples > 0)
        check_packed(codec, &labels->example_scores, true);
}
