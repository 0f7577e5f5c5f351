/* How a model's features are named and ranked. */
#pragma once

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "model/model.h"

static inline const char *feature_name(const Model *model, int32 feature)
{
    return model->feature_names ? model->feature_names[feature] : psprintf("%d", feature + 1);
}

static inline const char *feature_display(const Model *model, int32 feature)
{
    return model->displays && model->displays[feature] ? model->displays[feature]
                                                       : feature_name(model, feature);
}

/* Offers a component's positive weights to the ranking. */
static inline void rank_features(const Basis *basis, int component, Ranking *heaviest)
{
    for (int32 i = 0; i < basis->values.count; i++) {
        if (basis_weight(basis, i, component) > 0)
            ranking_offer(heaviest, basis_weight(basis, i, component), i);
        CHECK_FOR_INTERRUPTS();
    }
}
