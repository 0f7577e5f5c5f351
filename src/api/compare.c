/* compare: what became of each component between two models. */
#include "postgres.h"

#include "api/feature_cells.h"
#include "core/linalg/matching.h"
#include "train/lineage.h"

/* Gains and losses are among this many of each component's heaviest features. */
#define TOP_FEATURES 10

typedef struct TopFeatures {
    const Model *model;
    int count;
    Ranked items[TOP_FEATURES];
} TopFeatures;

static TopFeatures top_features(Unpacked owner, int component)
{
    TopFeatures top = {owner.model};
    Ranking heaviest = {top.items, TOP_FEATURES};

    if (component != UNMATCHED)
        rank_features(owner, component, &heaviest);
    top.count = heaviest.count;
    return top;
}

static bool is_same_feature(const Model *a, int32 i, const Model *b, int32 j)
{
    return a->feature_names && b->feature_names
               ? strcmp(a->feature_names[i], b->feature_names[j]) == 0
               : i == j;
}

/* The features of own that other lacks. */
static NullableDatum difference_cell(const TopFeatures *own, const TopFeatures *other)
{
    Ranked items[TOP_FEATURES];
    Ranking lacking = {items, TOP_FEATURES};

    for (int i = 0; i < own->count; i++) {
        bool shared = false;

        for (int j = 0; j < other->count; j++)
            shared |= is_same_feature(own->model, own->items[i].index, other->model,
                                      other->items[j].index);
        if (!shared)
            ranking_offer(&lacking, own->items[i].value, own->items[i].index);
    }
    return ranked_features_cell(own->model, &lacking);
}

static void add_change(const Rows *rows, Unpacked earlier, Unpacked later, int component,
                       ComponentMatch match)
{
    TopFeatures before = top_features(earlier, match.partner),
                after = top_features(later, component);
    bool was = match.partner != UNMATCHED, is = component != UNMATCHED;

    ADD_ROW(rows, cell_if(is, int_cell(component + 1)), cell_if(was, int_cell(match.partner + 1)),
            text_cell(was && is ? "kept"
                      : is      ? "new"
                                : "dropped"),
            cell_if(was && is, float_cell(match.cosine)), difference_cell(&after, &before),
            difference_cell(&before, &after));
}

SQL_FUNCTION(nnmf_compare)
{
    Unpacked earlier = model_unpacked(model_argument(job, fcinfo, 0, SECTION(SUMMARY)));
    Unpacked later = model_unpacked(model_argument(job, fcinfo, 1, SECTION(SUMMARY)));
    bool kept[MAX_RANK] = {0};

    require_comparable(earlier.model, later.model);

    const ComponentMatch *matches = trace_components(&job->runtime, earlier, later);
    Rows rows = rows_begin(job, fcinfo);

    for (int c = 0; c < shown_rank(later.model); c++) {
        add_change(&rows, earlier, later, c, matches[c]);
        if (matches[c].partner != UNMATCHED)
            kept[matches[c].partner] = true;
    }
    for (int d = 0; d < shown_rank(earlier.model); d++)
        if (!kept[d])
            add_change(&rows, earlier, later, UNMATCHED, (ComponentMatch){d});
    return rows_end(&rows);
}
