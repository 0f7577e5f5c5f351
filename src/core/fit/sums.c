#include "core/fit/sums.h"

#include "core/families/mixture/mixing.h"
#include "core/solve/ncw.h"

#define PREFETCH_DISTANCE 12

Sums sums_create(Runtime *runtime, int32_t n_features, int rank)
{
    return (Sums){
        .products = factor_create(runtime, n_features, rank, DOUBLE),
        .gram = factor_create_square(runtime, rank, DOUBLE),
        .usage = ALLOCATE(runtime, double, rank),
        .strengths = ALLOCATE(runtime, double, rank),
    };
}

void sums_release(Runtime *runtime, Sums *sums)
{
    factor_release(runtime, &sums->products);
    factor_release(runtime, &sums->gram);
    RELEASE(runtime, sums->usage);
    RELEASE(runtime, sums->strengths);
}

static inline void add_multiple(double *restrict sum, double multiple, const double *restrict row,
                                int count)
{
    for (int c = 0; c < count; c++)
        sum[c] += multiple * row[c];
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
    sums->size += part->size;
    sums->objective += part->objective;
    sums->squared_norm += part->squared_norm;
    sums->squared_error += part->squared_error;
}

static void add_products(Runtime *runtime, const Factor *products, const Sample *sample,
                         double divisor, const double *scores)
{
    int32_t grain = (int32_t)grain_for(products->rank);

    for (int32_t i = 0; !sample->values && i < smaller(PREFETCH_DISTANCE, sample->count); i++)
        factor_prefetch(products, sample->entries[i].index);
    for (int32_t first = 0; first < sample->count; first += grain) {
        for (int32_t i = first; i < smaller(sample->count, first + grain); i++) {
            if (!sample->values && i + PREFETCH_DISTANCE < sample->count)
                factor_prefetch(products, sample->entries[i + PREFETCH_DISTANCE].index);
            add_multiple(factor_row(products, sample_feature(sample, i)),
                         sample_value(sample, i) / divisor, scores, products->rank);
        }
        runtime->poll(runtime);
    }
}

void sums_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Projector *projector,
              const Projection *projection, Scaling scaling)
{
    int rank = sums->gram.rank;
    double scores[MAX_RANK] = {0};

    assert(projection->errors && projection->objectives);
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];
        double divisor = scaling.totals ? ncw_divisor(sample, scaling.totals) : scaling.unit;
        double norm = sample_norm(sample), error = projection->errors[j] / scaling.unit;
        double weight = sample_weight(matrix, j), size = norm / divisor;

        projector_strengths(projector, factor_row(&projection->scores, j), scores);
        for (int c = 0; c < rank; c++) {
            sums->strengths[c] += weight * (scores[c] / scaling.unit);
            scores[c] /= divisor;
        }
        if (sums->products.count > 0)
            add_products(runtime, &sums->products, sample, divisor / weight, scores);
        for (int c = 0; c < rank; c++)
            if (scores[c] > 0)
                add_multiple(factor_row(&sums->gram, c), weight * scores[c], scores, rank);
        add_multiple(sums->usage, weight * size, scores, rank);
        sums->size += weight * size * size;
        sums->objective += weight * projection->objectives[j] * size * size;
        sums->squared_norm += weight * (norm / scaling.unit) * (norm / scaling.unit);
        sums->squared_error += weight * error * error;
        runtime->poll(runtime);
    }
}

/* Smaller memberships add nothing that a stored weight could show. */
#define LEAST_MEMBERSHIP 1e-20

void sums_add_members(Runtime *runtime, Sums *sums, const Matrix *matrix, const Steering *steering,
                      const Projection *projection, double unit)
{
    int rank = sums->gram.rank;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];
        double *members = factor_row(&projection->scores, j), parts[MAX_RANK];
        double weight = sample_weight(matrix, j), mass = sample_mass(sample, unit), certainty = 0;
        bool has_seeds = steering_parts(steering, sample, parts);

        for (int c = 0; c < rank; c++) {
            sums->usage[c] += weight * members[c];
            if (has_seeds)
                members[c] = (members[c] + (c < steering->count ? parts[c] : 0)) / 2;
            members[c] = members[c] > LEAST_MEMBERSHIP ? members[c] : 0;
            certainty += members[c] > 0 ? members[c] * log(members[c] * rank) : 0;
        }
        add_products(runtime, &sums->products, sample, unit / weight, members);
        add_multiple(sums->strengths, weight, members, rank);
        sums->objective += weight * mass * fmax(0, certainty);
        sums->size += weight * mass;
        sums->squared_norm += weight * pow(sample_norm(sample) / unit, 2);
        sums->squared_error += weight * pow(projection->errors[j] / unit, 2);
    }
}
