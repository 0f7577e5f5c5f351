#include "core/families/linear/history.h"

#include "core/fit/fit.h"
#include <assert.h>
#include <float.h>

/* Smaller means change no update, and would make the model several times as large. */
#define LEAST_MEAN 0.0005

/* No scaled value comes near this, which leaves room in single precision. */
#define LARGEST_MEAN 1e9

History *history_create(Runtime *runtime, const History *like, int32_t n_features, int rank)
{
    History *history = ALLOCATE(runtime, History, 1);

    *history = (History){n_features,
                         like->cost,
                         like->balances,
                         like->scaling,
                         .squares = ALLOCATE(runtime, double, n_features),
                         .sizes = ALLOCATE(runtime, double, rank),
                         .means = ALLOCATE(runtime, Sample, rank),
                         .activity = ALLOCATE(runtime, Sample, rank)};
    return history;
}

void find_label_costs(const History *history, const double *sizes, int rank, double *costs)
{
    double total = 0;
    int n_present = 0;

    for (int c = 0; c < rank; c++) {
        total += sizes[c];
        n_present += sizes[c] > 0;
    }
    for (int c = 0; c < rank; c++)
        costs[c] = history->cost * (history->balances && sizes[c] > 0
                                        ? fmin(LARGEST_MEAN, total / n_present / sizes[c])
                                        : 1);
}

void blend_row(Runtime *runtime, Sample *row, double weight, double *sums, int32_t count,
               double added_weight)
{
    double total = weight + added_weight;
    int32_t n_kept = 0;

    for (int32_t i = 0; i < row->count; i++)
        sums[row->entries[i].index] += weight * row->entries[i].value;
    for (int32_t i = 0; i < count; i++)
        n_kept += fabs(sums[i]) > LEAST_MEAN * total;
    RELEASE(runtime, row->entries);
    *row = (Sample){ALLOCATE(runtime, Entry, n_kept)};
    for (int32_t i = 0; i < count; sums[i++] = 0)
        if (fabs(sums[i]) > LEAST_MEAN * total)
            row->entries[row->count++] =
                (Entry){i, (float)fmax(-LARGEST_MEAN, fmin(LARGEST_MEAN, sums[i] / total))};
    runtime->poll(runtime);
}

void history_reorder(History *history, const int *order, int rank)
{
    Sample means[MAX_RANK], activity[MAX_RANK];
    int32_t numbers[MAX_RANK];

    reorder_values(history->sizes, order, rank, 0);
    for (int c = 0; c < rank; c++) {
        assert(order[c] >= 0);
        means[c] = history->means[order[c]];
        activity[c] = history->activity[order[c]];
        numbers[order[c]] = c;
    }
    for (int c = 0; c < rank; c++) {
        history->means[c] = means[c];
        history->activity[c] = activity[c];
        sample_renumber(&history->activity[c], numbers);
    }
}

static bool row_is_in_range(Sample row, int32_t count, double low)
{
    bool within = true;

    for (int32_t i = 0; i < row.count; i++)
        within &= row.entries[i].index >= 0 && row.entries[i].index < count &&
                  row.entries[i].value >= low && row.entries[i].value <= LARGEST_MEAN;
    return within;
}

bool history_is_in_range(const History *history, int rank)
{
    const Scaling *scaling = &history->scaling;
    int32_t n_scaled = scaling->scales ? history->n_features : 0;
    bool within = all_in_range(&history->cost, 1, DBL_MIN, DBL_MAX) &&
                  all_in_range(&history->weight, 1, 0, MAX_MAGNITUDE) &&
                  all_in_range(history->sizes, rank, 0, MAX_MAGNITUDE) &&
                  all_in_range(history->squares, history->n_features, 0, MAX_MAGNITUDE) &&
                  all_in_range(scaling->centers, n_scaled, -MAX_MAGNITUDE, MAX_MAGNITUDE) &&
                  all_in_range(scaling->scales, n_scaled, 0, DBL_MAX) &&
                  all_in_range(scaling->reaches, n_scaled, 0, DBL_MAX);

    for (int c = 0; c < rank; c++)
        within &= row_is_in_range(history->means[c], history->n_features, -LARGEST_MEAN) &&
                  row_is_in_range(history->activity[c], rank, 0);
    return within;
}
