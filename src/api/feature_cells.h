/* Cells of results that name a model's features. */
#pragma once

#include "api/call.h"
#include "model/features.h"

static inline NullableDatum position_cell(const Model *model, int32 feature)
{
    return cell_if(is_dense(&model->rules.input), int_cell(feature + 1));
}

/* A text[] of the ranked features, best first. Leaves the ranking empty. */
static inline NullableDatum ranked_features_cell(const Model *model, Ranking *features)
{
    int count = features->count;
    const char **displays = palloc(sizeof(char *) * count);

    ranking_sort(features);
    for (int i = 0; i < count; i++)
        displays[i] = feature_display(model, features->items[i].index);
    features->count = 0;
    return datum_cell(strings_to_array(displays, count));
}
