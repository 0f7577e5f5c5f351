#include "postgres.h"

#include <float.h>
#include <math.h>

#include "model/checks.h"
#include "model/format.h"

static void check_fit_facts(const Codec *codec, const Model *model)
{
    const FitFacts *fit = &model->fit;

    require_intact(codec,
                   fit->n_samples >= 1 && fit->n_empty_samples >= 0 &&
                       fit->n_empty_samples < fit->n_samples && fit->n_nonzeros >= 1 &&
                       (fit->n_nonzeros - 1) / model->n_features < fit->n_samples &&
                       (fit->converged == 0 || fit->converged == 1),
                   "Its counts contradict each other.");
    check_range(codec, &fit->objective, 1, 0, INFINITY);
    check_range(codec, &fit->error, 1, 0, DBL_MAX);
    check_range(codec, &fit->relative_error, 1, 0, DBL_MAX);
    check_range(codec, fit->objectives, fit->iterations, 0, INFINITY);
    check_range(codec, fit->shares, model->rank, 0, 1);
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
    if (model->fitted)
        check_fit_facts(codec, model);
    check_strings(codec, model->component_names, model->rank);
    check_distinct_strings(codec, model->feature_names, model->n_features);
    check_strings(codec, model->displays, model->n_features);
    check_range(codec, model->sample_counts, model->n_features, 0, DBL_MAX);
    check_range(codec, model->idf, model->n_features, 1, LARGEST_IDF);
    check_packed(codec, &model->basis, model->rules.objective.loss != LOSS_KL);
    check_distinct_strings(codec, labels->names, labels->n_names);
    check_distinct_strings(codec, labels->example_ids, labels->n_examples);
    if (labels->n_examples > 0)
        check_packed(codec, &labels->example_scores, true);
}
