#include "core/families/linear/stiffness.h"

/* The samples that have a loss share more features than their labels' means show. */
#define DIAGONAL_GAIN 3

Factor margin_stiffness(Runtime *runtime, const History *history, const double *sizes, int rank)
{
    Factor stiffness = factor_create(runtime, rank, rank, DOUBLE);
    double costs[MAX_RANK];

    find_label_costs(history, sizes, rank, costs);
    for (int label = 0; label < rank; label++) {
        const Sample activity = history->activity[label];

        for (int32_t i = 0; i < activity.count; i++)
            factor_set(&stiffness, label, activity.entries[i].index,
                       fmin(LARGEST_STIFFNESS,
                            2 * costs[label] * history->sizes[label] * activity.entries[i].value));
    }
    return stiffness;
}

static void add_to_row(const Factor *diagonal, int32_t place, double multiple,
                       const double *stiffness)
{
    float *row = factor_row(diagonal, place);

    for (int c = 0; c < diagonal->rank; c++)
        row[c] = (float)fmin(LARGEST_STIFFNESS, row[c] + DIAGONAL_GAIN * multiple * stiffness[c]);
}

/* The labels' means have terms of their own, and they can be most of a dense feature's squares. */
static double *squares_within_labels(Runtime *runtime, const History *history, int rank)
{
    double *squares = ALLOCATE(runtime, double, history->n_features), total = 0;

    for (int label = 0; label < rank; label++)
        total += history->sizes[label];
    for (int label = 0; total > 0 && label < rank; label++)
        for (int32_t i = 0; i < history->means[label].count; i++)
            squares[history->means[label].entries[i].index] +=
                history->sizes[label] / total * pow(history->means[label].entries[i].value, 2);
    for (int32_t i = 0; i < history->n_features; i++)
        squares[i] = fmax(0, history->squares[i] - squares[i]);
    return squares;
}

/* A sparse feature's squares belong to the labels as its values do, and any other's to all alike.
 */
Factor weight_stiffness(Runtime *runtime, const History *history, const Factor *of_margins,
                        bool dense, const int32_t *places, int32_t n_places)
{
    int rank = of_margins->rank;
    Factor diagonal = factor_create(runtime, n_places, rank, SINGLE);
    double *means = ALLOCATE(runtime, double, history->n_features),
           *squares = dense && places ? squares_within_labels(runtime, history, rank) : NULL,
           of_all[MAX_RANK];

    factor_sums(runtime, of_margins, NULL, of_all);
    for (int label = 0; !dense && history->weight > 0 && label < rank; label++)
        for (int32_t i = 0; i < history->means[label].count; i++)
            means[history->means[label].entries[i].index] +=
                history->sizes[label] / history->weight *
                fabs(history->means[label].entries[i].value);
    for (int label = 0; label < rank; label++) {
        for (int32_t i = 0; i < history->means[label].count; i++) {
            Entry mean = history->means[label].entries[i];
            int32_t place = places ? places[mean.index] : mean.index;

            if (place >= 0 && means[mean.index] > 0)
                add_to_row(&diagonal, place,
                           history->squares[mean.index] * fabs(mean.value) / means[mean.index],
                           factor_row(of_margins, label));
        }
        runtime->poll(runtime);
    }
    for (int32_t i = 0; i < history->n_features; i++) {
        if ((!places || places[i] >= 0) && !(means[i] > 0))
            add_to_row(&diagonal, places ? places[i] : i, (squares ? squares : history->squares)[i],
                       of_all);
        runtime->poll(runtime);
    }
    if (!squares)
        add_to_row(&diagonal, n_places - 1, INTERCEPT_VALUE * INTERCEPT_VALUE, of_all);
    RELEASE(runtime, squares);
    RELEASE(runtime, means);
    return diagonal;
}
