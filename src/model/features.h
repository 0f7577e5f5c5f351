/* How a model's features are named and ranked. */
#pragma once

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "model/model.h"

static inline const char *feature_name(const Model *model, int32 feature)
{
    return model->feature_names ? model->feature_names[feature] : psprintf("%d", feature + 1);
}

/* Whether it would tell a reader nothing: a piece of a word, or a position in an embedding. */
static inline bool feature_is_mute(const Model *model, int32 feature)
{
    return model->feature_names &&
           (is_piece(&model->rules.text, model->feature_names[feature]) ||
            feature >= model->n_features - tail_width(&model->rules.input, KIND_EMBEDDING));
}

/* NULL for a mute feature. */
static inline const char *feature_display(const Model *model, int32 feature)
{
    if (feature_is_mute(model, feature))
        return NULL;
    return model->displays && model->displays[feature] ? model->displays[feature]
                                                       : feature_name(model, feature);
}

/*
 * Offers a component's features with a positive weight to the ranking, but for mute ones. They go
 * by their weights, and in a mixture by how well they tell it from the others.
 */
void rank_features(Unpacked owner, int component, Ranking *best);
