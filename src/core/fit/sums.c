#include "core/fit/sums.h"
#include "core/kernels/kernels.h"

/* The rows of so many entries are fetched together, and stay in the cache until their turn. */
#define ENTRIES_AT_ONCE 64

Sums sums_create(Runtime *runtime, int32_t n_features, int rank)
{
    return (Sums){
        .products = factor_create(runtime, n_features, rank, DOUBLE),
        .gram = factor_create_square(runtime, rank, DOUBLE),
        .usage = ALLOCATE(runtime, double, rank),
        .losses = ALLOCATE(runtime, double, rank),
        .strengths = ALLOCATE(runtime, double, rank),
    };
}

void sums_release(Runtime *runtime, Sums *sums)
{
    factor_release(runtime, &sums->products);
    factor_release(runtime, &sums->gram);
    RELEASE(runtime, sums->usage);
    RELEASE(runtime, sums->losses);
    RELEASE(runtime, sums->strengths);
}

static void add_factor(Runtime *runtime, const Factor *sum, const Factor *part)
{
    for (int32_t i = 0; i < part->count; i++) {
        add_multiple(factor_row(sum, i), 1, factor_row(part, i), sum->rank);
        runtime->poll(runtime);
    }
}

void sums_merge(Runtime *runtime, Sums *sums, const Sums *part)
{
    add_factor(runtime, &sums->products, &part->products);
    add_factor(runtime, &sums->gram, &part->gram);
    add_multiple(sums->usage, 1, part->usage, sums->gram.rank);
    add_multiple(sums->strengths, 1, part->strengths, sums->gram.rank);
    add_multiple(sums->losses, 1, part->losses, sums->gram.rank);
    sums->size += part->size;
    sums->objective += part->objective;
    sums->squared_norm += part->squared_norm;
    sums->squared_error += part->squared_error;
}

void add_multiples(Runtime *runtime, const Factor *sums, const Entry *entries, int32_t count,
                   double divisor, const double *row)
{
    double padded[MAX_RANK + CACHE_LINE / sizeof(double)] __attribute__((aligned(CACHE_LINE)));

    for (int c = 0; c < sums->stride; c++)
        padded[c] = c < sums->rank ? row[c] : 0;
    for (int32_t first = 0; first < count; first += ENTRIES_AT_ONCE) {
        int64_t length = smaller(ENTRIES_AT_ONCE, count - first);

        for (int64_t i = first; i < first + length; i++)
            factor_prefetch(sums, entries[i].index);
        runtime->kernels[DOUBLE].scatter(
            &(Scatter){entries + first, length, divisor, padded, sums});
        runtime->poll(runtime);
    }
}

void sums_add_products(Runtime *runtime, Sums *sums, const Sample *sample, double divisor,
                       const double *scores)
{
    const Factor *products = &sums->products;
    int32_t n_entries = sample->entries ? sample->count : 0;

    if (products->count == 0)
        return;
    add_multiples(runtime, products, sample->entries, n_entries, divisor, scores);
    for (int32_t i = n_entries; i < sample_length(sample); i++) {
        Entry entry = sample_entry(sample, i, products->count);

        add_multiple(factor_row(products, entry.index), entry.value / divisor, scores,
                     products->rank);
        if (i % ENTRIES_AT_ONCE == 0)
            runtime->poll(runtime);
    }
}

void add_by_label(Runtime *runtime, const Matrix *matrix, const Targets *targets,
                  const Factor *sums, double *sizes)
{
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample sample = matrix->samples[j];
        LabelSet own = targets->classes[j] == NO_LABEL ? (LabelSet){0} : target_labels(targets, j);

        for (int32_t member = 0; member < own.count; member++) {
            int32_t label = own.members[member];

            assert(label >= 0 && label < sums->rank);
            sizes[label] += sample_weight(matrix, j);
            for (int32_t i = 0; i < sample.count; i++)
                ((double *)factor_row(sums, sample_feature(&sample, i)))[label] +=
                    sample_weight(matrix, j) * sample_value(&sample, i);
        }
        runtime->poll(runtime);
    }
}
