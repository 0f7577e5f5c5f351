#include "postgres.h"

#include "miscadmin.h"

#include "core/data/copies.h"
#include "core/data/random.h"
#include "train/folds.h"
#include "util/arena.h"

/* Apart from the streams that fits draw from. */
#define FOLD_STREAM 1

typedef struct Card {
    int32 label, sample;
    Random draw;
} Card;

static inline int compare_cards(const Card *a, const Card *b)
{
    if (a->label != b->label)
        return a->label < b->label ? -1 : 1;
    return (a->draw > b->draw) - (a->draw < b->draw);
}

#define ST_SORT sort_cards
#define ST_ELEMENT_TYPE Card
#define ST_COMPARE(a, b) compare_cards(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Shuffles each label's samples, and deals them all out in one round after another. */
int32 *assign_folds(Runtime *runtime, const Dataset *dataset, int32 n_folds, int64 seed)
{
    int32 n = dataset->matrix.n_samples, n_cards = 0;
    int32 *folds = ALLOCATE(runtime, int32, n);
    Card *cards = ALLOCATE(runtime, Card, n);
    Random stream = random_branch((uint64)seed, FOLD_STREAM);
    Targets targets = dataset_targets(dataset);
    int32 *leaders = find_leaders(runtime, &dataset->matrix, &targets, n_folds);

    for (int32 j = 0; j < n; j++) {
        folds[j] = NO_FOLD;
        if (dataset->labels[j] != NO_LABEL && leader_of(leaders, j) == j) {
            cards[n_cards] = (Card){dataset->labels[j], j, random_branch(stream, n_cards)};
            n_cards++;
        }
    }
    if (n_cards < n_folds)
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%d folds need as many labelled samples, but there are %d", n_folds, n_cards),
            errhint("Use fewer folds, or label more samples."));
    sort_cards(cards, n_cards);
    for (int32 i = 0; i < n_cards; i++)
        folds[cards[i].sample] = i % n_folds;
    for (int32 j = 0; j < n; j++)
        folds[j] = folds[leader_of(leaders, j)];
    RELEASE(runtime, leaders);
    RELEASE(runtime, cards);
    return folds;
}

Dataset dataset_part(Runtime *runtime, const Dataset *dataset, const int32 *folds, int32 fold,
                     bool inside)
{
    Dataset part = *dataset;
    int32 n = dataset->matrix.n_samples, count = 0;
    double *weights = dataset->matrix.weights ? ALLOCATE(runtime, double, n) : NULL;
    Arena values = {0}; /* lives as long as the runtime */

    if (dataset->feature_names)
        part.feature_names =
            copy_strings(runtime, dataset->feature_names, dataset->matrix.n_features);
    part.displays = NULL;
    part.matrix.samples = ALLOCATE(runtime, Sample, n);
    part.matrix.gaps = dataset->matrix.gaps ? ALLOCATE(runtime, Sample, n) : NULL;
    part.matrix.weights = weights;
    part.ids = ALLOCATE(runtime, const char *, n);
    part.labels = ALLOCATE(runtime, int32, n);
    for (int32 j = 0; j < n; j++) {
        if ((folds[j] == fold) == inside) {
            part.matrix.samples[count] =
                arena_copy_sample(runtime, &values, dataset->matrix.samples[j]);
            if (part.matrix.gaps)
                part.matrix.gaps[count] =
                    arena_copy_sample(runtime, &values, dataset->matrix.gaps[j]);
            if (weights)
                weights[count] = dataset->matrix.weights[j];
            part.ids[count] = dataset->ids[j];
            part.labels[count++] = dataset->labels[j];
        }
        CHECK_FOR_INTERRUPTS();
    }
    part.matrix.n_samples = count;
    return part;
}
