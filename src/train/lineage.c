#include "postgres.h"

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "core/fit/fit.h"
#include "core/linalg/gram.h"
#include "core/linalg/matching.h"
#include "train/lineage.h"
#include "util/name_index.h"

/* The cosine from which a component is still the same one. */
#define SAME_COMPONENT 0.5

/* A component with less of its norm on the features that are left has gone with the others. */
#define LEAST_REMAINDER 0.1

/* The cosine from which two components of one model are the same. */
#define TWINS 0.999999

static bool both_have_names(const Model *a, const Model *b)
{
    return a->feature_names && b->feature_names;
}

bool models_are_comparable(const Model *a, const Model *b)
{
    return inputs_are_alike(&a->rules.input, &b->rules.input) &&
           (both_have_names(a, b) || a->n_features == b->n_features);
}

void require_comparable(const Model *earlier, const Model *later)
{
    if (!models_are_comparable(earlier, later))
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("a %s model with %d features cannot be matched with %s data with %d",
                       input_kind_name(&earlier->rules.input), earlier->n_features,
                       input_kind_name(&later->rules.input), later->n_features),
                errhint("Both must be of one kind, and arrays of one size. To start afresh, use "
                        "nnmf.fit(), or nnmf.create_model() with if_exists => 'replace'."));
}

/* Each name's place among the known ones, or NOT_FOUND. */
static int32 *find_names(Runtime *runtime, const char **names, int32 count, const char **known,
                         int32 n_known)
{
    NameIndex places = name_index_create(runtime, known, n_known);
    int32 *found = ALLOCATE(runtime, int32, count);

    for (int32 i = 0; i < count; i++) {
        found[i] = name_index_find(&places, names[i]);
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(runtime, places.slots);
    return found;
}

/* Copies the earlier basis to the rows that its features have in the model. */
static Factor align(Runtime *runtime, Unpacked earlier, const Model *model)
{
    const Factor *given = &earlier.basis->values;

    if (!both_have_names(earlier.model, model))
        return factor_copy(runtime, given);

    Factor aligned = factor_create(runtime, model->n_features, given->rank, DOUBLE);
    int32 *rows = find_names(runtime, model->feature_names, model->n_features,
                             earlier.model->feature_names, earlier.model->n_features);

    for (int32 i = 0; i < model->n_features; i++) {
        if (rows[i] != NOT_FOUND)
            memcpy(factor_row(&aligned, i), factor_row(given, rows[i]),
                   sizeof(double) * given->rank);
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(runtime, rows);
    return aligned;
}

FoundRank found_rank_for(Runtime *runtime, const Model *earlier, const Model *model)
{
    FoundRank found = earlier->found;
    Basis counts = {{found.counts, earlier->n_features, 1, 1, DOUBLE}};

    if (!found.counts)
        return found;

    Factor aligned = align(runtime, (Unpacked){earlier, &counts}, model);

    found.counts = ALLOCATE(runtime, double, model->n_features);
    for (int32 i = 0; i < model->n_features; i++)
        found.counts[i] = factor_get(&aligned, i, 0);
    factor_release(runtime, &aligned);
    return found;
}

Basis aligned_components(Runtime *runtime, Unpacked earlier, const Model *model, const int *origins,
                         int count)
{
    Basis aligned = {align(runtime, earlier, model), earlier.basis->scales, earlier.basis->stored};
    Basis chosen = {factor_create(runtime, model->n_features, count, DOUBLE),
                    ALLOCATE(runtime, double, count), SINGLE};

    for (int c = 0; c < count; c++)
        basis_copy_component(runtime, &chosen, c, &aligned, origins[c]);
    factor_release(runtime, &aligned.values);
    return chosen;
}

static bool is_among(const int *origins, int count, int component)
{
    for (int i = 0; i < count; i++)
        if (origins[i] == component)
            return true;
    return false;
}

Factor inherited_basis(Runtime *runtime, Unpacked earlier, const Model *model, const int *origins,
                       int n_steered, double **masses)
{
    Factor aligned = align(runtime, earlier, model);
    Factor start = factor_create(runtime, model->n_features, model->rank, DOUBLE);
    Ranking largest = ranking_create(runtime, aligned.rank);
    double norms[MAX_RANK], whole[MAX_RANK], gains[MAX_RANK];
    int order[MAX_RANK];

    component_norms(runtime, &aligned, norms);
    component_norms(runtime, &earlier.basis->values, whole);

    const double *cosines = component_cosines(runtime, &aligned, &aligned);

    for (int c = 0; c < aligned.rank; c++) {
        norms[c] = norms[c] > LEAST_REMAINDER * whole[c] ? norms[c] : 0;
        /* Twins would stay twins for ever, so all but the first start again. */
        for (int d = 0; d < c && !is_among(origins, n_steered, c); d++)
            norms[c] = norms[d] > 0 && cosines[c * aligned.rank + d] > TWINS ? 0 : norms[c];
        if (norms[c] > 0 && !is_among(origins, n_steered, c) && c < shown_rank(earlier.model))
            ranking_offer(&largest, earlier.model->components[c].share, c);
    }
    ranking_sort(&largest);
    for (int c = 0; c < start.rank; c++) {
        order[c] = c < n_steered                   ? origins[c]
                   : c - n_steered < largest.count ? largest.items[c - n_steered].index
                                                   : UNMATCHED;
        order[c] = order[c] != UNMATCHED && norms[order[c]] > 0 ? order[c] : UNMATCHED;
    }
    for (int32 i = 0; i < start.count; i++) {
        for (int c = 0; c < start.rank; c++)
            if (order[c] != UNMATCHED)
                factor_set(&start, i, c, factor_get(&aligned, i, order[c]) / norms[order[c]]);
        CHECK_FOR_INTERRUPTS();
    }
    if (family_of(earlier.model)->gains) {
        Learned learned = learned_of(earlier);

        learned.family->gains(&learned, gains);
        *masses = ALLOCATE(runtime, double, start.rank);
        for (int c = 0; c < start.rank; c++)
            (*masses)[c] = order[c] == UNMATCHED ? 0 : gains[order[c]] * norms[order[c]];
    }
    factor_release(runtime, &aligned);
    return start;
}

double *cosines_between(Runtime *runtime, Unpacked earlier, Unpacked later)
{
    Factor aligned = align(runtime, earlier, later.model);
    double *cosines = component_cosines(runtime, &later.basis->values, &aligned);
    double shared[MAX_RANK], whole[MAX_RANK];

    component_norms(runtime, &aligned, shared);
    component_norms(runtime, &earlier.basis->values, whole);
    for (int c = 0; c < later.model->rank; c++)
        for (int d = 0; d < aligned.rank; d++)
            if (whole[d] > 0)
                cosines[c * aligned.rank + d] =
                    Min(1, cosines[c * aligned.rank + d] * shared[d] / whole[d]);
    factor_release(runtime, &aligned);
    return cosines;
}

/* Components that stand for labels are partners if their labels have one name. */
static void match_by_label(Runtime *runtime, const Model *earlier, const Model *later,
                           const double *cosines, ComponentMatch *matches)
{
    const int32 *labels = find_names(runtime, later->labels.names, later->labels.n_names,
                                     earlier->labels.names, earlier->labels.n_names);

    for (int c = 0; c < later->rank; c++) {
        matches[c].partner = UNMATCHED;
        for (int d = 0; d < earlier->rank; d++)
            if (earlier->labels.of_components[d] == labels[later->labels.of_components[c]])
                matches[c] = (ComponentMatch){d, cosines[c * earlier->rank + d]};
    }
}

/*
 * Finds each later component's partner. The steered ones come first, and have their origins as
 * partners.
 */
static ComponentMatch *trace(Runtime *runtime, Unpacked earlier, Unpacked later, const int *origins,
                             int n_steered)
{
    int rows = later.model->rank, columns = earlier.model->rank;
    ComponentMatch *matches = ALLOCATE(runtime, ComponentMatch, rows);
    double *cosines = cosines_between(runtime, earlier, later);

    if (earlier.model->labels.of_components && later.model->labels.of_components) {
        match_by_label(runtime, earlier.model, later.model, cosines, matches);
        return matches;
    }
    /* Two weak pairs must not outbid a real one. */
    for (int i = 0; i < rows * columns; i++)
        cosines[i] = cosines[i] >= SAME_COMPONENT && i / columns >= n_steered &&
                             i % columns < shown_rank(earlier.model) &&
                             (origins || i / columns < shown_rank(later.model))
                         ? cosines[i]
                         : 0;
    for (int c = 0; origins && c < n_steered; c++)
        for (int other = 0; origins[c] != UNMATCHED && other < rows; other++)
            cosines[other * columns + origins[c]] = other == c;
    match_by_cosine(runtime, cosines, rows, columns, matches);
    for (int c = 0; c < rows; c++)
        matches[c].partner = matches[c].cosine > 0 ? matches[c].partner : UNMATCHED;
    return matches;
}

ComponentMatch *trace_components(Runtime *runtime, Unpacked earlier, Unpacked later)
{
    return trace(runtime, earlier, later, NULL, 0);
}

/*
 * Fills order with the component for each number. A component keeps its partner's number if it can.
 */
static void choose_numbers(const ComponentMatch *matches, int rank, int *order)
{
    int next_free = 0;

    for (int number = 0; number < rank; number++)
        order[number] = UNMATCHED;
    for (int c = 0; c < rank; c++)
        if (matches[c].partner != UNMATCHED)
            order[matches[c].partner] = c;
    for (int c = 0; c < rank; c++) {
        if (matches[c].partner != UNMATCHED)
            continue;
        while (order[next_free] != UNMATCHED)
            next_free++;
        order[next_free] = c;
    }
}

static void *reordered(Runtime *runtime, const void *items, size_t size, const int *order, int rank)
{
    char *moved = runtime->allocate(runtime, rank, size);

    for (int number = 0; number < rank; number++)
        memcpy(moved + number * size, (const char *)items + order[number] * size, size);
    return moved;
}

void inherit_numbers(Runtime *runtime, Unpacked earlier, Model *model, Learned *learned,
                     const int *origins, int n_steered)
{
    ComponentMatch *matches =
        trace(runtime, earlier, (Unpacked){model, &learned->basis}, origins, n_steered);
    int rank = model->rank, *order = ALLOCATE(runtime, int, rank);

    for (int c = 0; c < rank; c++) {
        int partner = matches[c].partner, n_shown = shown_rank(earlier.model);

        if (partner == UNMATCHED)
            continue;
        model->components[c].name = earlier.model->components[partner].name;
        model->components[c].title = earlier.model->components[partner].title;
        /* Dropped components stay last, wherever that is now. */
        matches[c].partner = partner >= n_shown            ? shown_rank(model) + partner - n_shown
                             : partner < shown_rank(model) ? partner
                                                           : UNMATCHED;
    }
    choose_numbers(matches, rank, order);
    learned_reorder(runtime, learned, order);
    model->components = reordered(runtime, model->components, sizeof(Component), order, rank);
    if (model->labels.of_components)
        model->labels.of_components =
            reordered(runtime, model->labels.of_components, sizeof(int32), order, rank);
}
