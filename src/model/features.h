/* How a model's features are named and ranked. */
#pragma once

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "model/model.h"

static inline const char *feature_name(const Model *model, int32 feature)
{
    return model->feature_names ? model->feature_names[feature] : psprintf("%d", feature + 1);
}

static inline bool feature_is_piece(const Model *model, int32 feature)
{
    return model->feature_names && is_piece(&model->rules.text, model->feature_names[feature]);
}

/* NULL for a piece of a word. */
static inline const char *feature_display(const Model *model, int32 feature)
{
    if (feature_is_piece(model, feature))
        return NULL;
    return model->displays && model->displays[feature] ? model->displays[feature]
                                                       : feature_name(model, feature);
}

/* Offers a component's positive weights to the ranking, but for those of pieces. */
static inline void rank_features(Unpacked owner, int component, Ranking *heaviest)
{
    for (int32 i = 0; i < owner.model->n_features; i++) {
        double weight = basis_weight(owner.basis, i, component);

        if (weight > 0 && !feature_is_piece(owner.model, i))
            ranking_offer(heaviest, weight, i);
        CHECK_FOR_INTERRUPTS();
    }
}
