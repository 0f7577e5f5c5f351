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
    check_range(codec, fit->shares, model->rank, 0, 1);
}

static void check_method(const Codec *codec, const Model *model)
{
    const Decision *decision = &model->basis.decision;
    const Learned *learned = &model->basis.learned;
    const Labels *labels = &model->labels;
    bool has_label[MAX_RANK] = {0};
    bool is_linear = strcmp(model->method, "linear") == 0;
    /* An update of centroids goes on from their sizes, and one of hals from the overlaps. */
    bool learned_suits_method = !(labels->of_components && learned->overlaps) &&
                                !(strcmp(model->method, "hals") == 0 && learned->sizes);

    require_intact(
        codec,
        is_linear == decides_by_margins(decision) &&
            (strcmp(model->method, "mixture") == 0) == (decision->kind == DECISION_MIXTURE) &&
            (decision->kind != DECISION_MIXTURE || model->rules.negatives != NEGATIVES_ALLOW) &&
            (is_linear || strcmp(model->method, "centroid") == 0) ==
                (labels->of_components != NULL) &&
            (strcmp(model->method, "from_basis") != 0) == model->fitted &&
            (decision->kind == DECISION_NONE || (model->rules.missing == MISSING_ERROR &&
                                                 is_least_squares(&model->rules.objective))) &&
            (decision->kind != DECISION_LABEL_SET || labels->n_examples == 0) &&
            learned_suits_method,
        "Its parts do not suit its method.");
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

    check_rules(codec, &model->rules, model->kind);
    require_intact(codec, (model->rules.weighting != WEIGHTING_NONE) == (model->idf != NULL),
                   "Its weights do not match its weighting.");
    check_strings(codec, (const char *[]){model->method, model->options, model->given_options}, 3);
    require_intact(codec,
                   JB_ROOT_IS_OBJECT(parse_stored_json(model->options)) &&
                       JB_ROOT_IS_OBJECT(parse_stored_json(model->given_options)),
                   "Its options are no JSON object.");
    check_method(codec, model);
    if (model->fitted)
        check_fit_facts(codec, model);
    check_strings(codec, model->component_names, model->rank);
    check_distinct_strings(codec, model->feature_names, model->n_features);
    check_strings(codec, model->displays, model->n_features);
    check_distinct_strings(codec, model->waiting.names, model->waiting.count);
    check_range(codec, model->waiting.sample_counts, model->waiting.count, 0, MAX_MAGNITUDE);
    check_range(codec, &model->total_weight, 1, 0, MAX_MAGNITUDE);
    check_range(codec, model->sample_counts, model->n_features, 0, MAX_MAGNITUDE);
    check_range(codec, labels->example_weights, labels->n_examples, DBL_TRUE_MIN,
                MAX_SAMPLE_WEIGHT);
    check_range(codec, model->idf, model->n_features, 1, LARGEST_IDF);
    check_packed(codec, &model->basis, model->rules.objective.loss != LOSS_KL);
    check_distinct_strings(codec, labels->names, labels->n_names);
    check_distinct_strings(codec, labels->example_ids, labels->n_examples);
    if (labels->n_examples > 0)
        check_packed(codec, &labels->example_scores, true);
}
