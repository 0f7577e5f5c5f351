#include "core/linalg/linkage.h"

/* Finds the two groups to join next, the lower first. Returns false if none are alike enough. */
static bool find_closest(const Factor *likenesses, const double *sizes, double least, int *pair)
{
    pair[0] = pair[1] = 0;
    for (int b = 1; b < likenesses->rank; b++) {
        const double *row = factor_row(likenesses, b);

        for (int a = 0; sizes[b] > 0 && a < b; a++) {
            if (row[a] >= least && sizes[a] > 0) {
                least = row[a];
                pair[0] = a;
                pair[1] = b;
            }
        }
    }
    return pair[1] > 0;
}

int group_by_linkage(Runtime *runtime, const Factor *likenesses, double *sizes, double least,
                     int *numbers)
{
    int count = likenesses->rank, pair[2], n_groups = 0;

    for (int c = 0; c < count; c++)
        numbers[c] = sizes[c] > 0 ? c : -1;
    while (find_closest(likenesses, sizes, least, pair)) {
        double part = sizes[pair[1]] / (sizes[pair[0]] + sizes[pair[1]]);

        for (int c = 0; c < count; c++) {
            double mean = (1 - part) * factor_get(likenesses, pair[0], c) +
                          part * factor_get(likenesses, pair[1], c);

            factor_set(likenesses, pair[0], c, mean);
            factor_set(likenesses, c, pair[0], mean);
        }
        sizes[pair[0]] += sizes[pair[1]];
        sizes[pair[1]] = 0;
        numbers[pair[1]] = pair[0];
        runtime->poll(runtime);
    }
    for (int c = 0; c < count; c++)
        if (numbers[c] >= 0)
            numbers[c] = numbers[c] == c ? n_groups++ : numbers[numbers[c]];
    return n_groups;
}
